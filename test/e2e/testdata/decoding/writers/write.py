"""Prints records that Apache Avro, Protobuf and Confluent's serialisers wrote, one JSON object a line.

Usage: write.py SCHEMA_DIR OUTPUT_DIR REGISTRY_URL. It leaves protoc's descriptor set in OUTPUT_DIR.
"""
import base64
import datetime
import decimal
import io
import json
import pathlib
import sys

import avro.datafile
import avro.io
import avro.name
import avro.schema
import grpc_tools
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from grpc_tools import protoc

schemas, output, url = pathlib.Path(sys.argv[1]), sys.argv[2], sys.argv[3]


def emit(case, value, headers=()):
    def text(data):
        return base64.b64encode(data).decode()

    print(json.dumps({"case": case, "value": text(value), "headers": [{"key": k, "value": text(v)} for k, v in headers]}))


def avsc(name):
    return (schemas / f"{name}.avsc").read_text()


order = {
    "id": 9007199254740993,
    "total": decimal.Decimal("-12.34"),
    "day": datetime.date(1969, 12, 31),
    "at": datetime.datetime(2026, 3, 5, 10, 15, 30, 120000, datetime.timezone.utc),
    "note": "thé",
    "customer": {"name": "c1", "home": {"city": "Oslo"}},
    "shipTo": None,
    "sizes": [0.1],
}

names = avro.name.Names()
*_, order_schema = [avro.schema.make_avsc_object(json.loads(avsc(name)), names) for name in ("Address", "Customer", "Order")]
bare = io.BytesIO()
avro.io.DatumWriter(order_schema).write(order, avro.io.BinaryEncoder(bare))
emit("local/order/bare", bare.getvalue())
for codec in ("null", "deflate", "bzip2"):
    container = io.BytesIO()
    writer = avro.datafile.DataFileWriter(container, avro.io.DatumWriter(), order_schema, codec)
    writer.append(order)
    writer.flush()
    emit(f"container/order/{codec}", container.getvalue())

includes = [f"-I{schemas}", f"-I{grpc_tools.__path__[0]}/_proto"]
outputs = [f"--python_out={output}", f"--descriptor_set_out={output}/pay.desc", "--include_imports"]
if protoc.main(["protoc", *includes, *outputs, "payment.proto", "common/money.proto"]):
    sys.exit("protoc failed")
sys.path.insert(0, output)
import payment_pb2

payment = payment_pb2.Payment(
    id=2**64 - 1, amount={"currency": "EUR", "cents": -1234}, paid_at={"seconds": 1772705730, "nanos": 120000000}, attempts=[1, -1]
)
emit("local/payment/bare", payment.SerializeToString())

client = SchemaRegistryClient({"url": url})
address, customer = SchemaReference("shop.Address", "address", 1), SchemaReference("shop.Customer", "customer", 1)
client.register_schema("address", Schema(avsc("Address"), "AVRO"))
client.register_schema("customer", Schema(avsc("Customer"), "AVRO", [address]))
label = '{"$schema": "http://json-schema.org/draft-07/schema#", "title": "Label", "type": "object"}'

for framing, conf in {"id4": {}, "headers": {"schema.id.serializer": header_schema_id_serializer}}.items():
    for name, value, serialiser in [
        ("order", order, AvroSerializer(client, Schema(avsc("Order"), "AVRO", [customer]), conf=conf)),
        ("bytes", b"\xff\x00", AvroSerializer(client, '"bytes"', conf=conf)),
        ("payment", payment, ProtobufSerializer(payment_pb2.Payment, client, conf)),
        ("refund", payment_pb2.Refund(), ProtobufSerializer(payment_pb2.Refund, client, conf)),
        ("reason", payment_pb2.Refund.Reason(text="late"), ProtobufSerializer(payment_pb2.Refund.Reason, client, conf)),
        ("label", {"id": 9007199254740993}, JSONSerializer(label, client, conf=conf)),
    ]:
        context = SerializationContext(name, MessageField.VALUE, [])
        emit(f"registry/{name}/{framing}", serialiser(value, context), context.headers)
