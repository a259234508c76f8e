import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.apicurio.registry.serde.avro.AvroKafkaSerializer;
import io.apicurio.registry.serde.protobuf.ProtobufKafkaSerializer;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;

/**
 * Prints records that Apache Avro and Apicurio's serialisers wrote, one JSON object a line.
 * Arguments: SCHEMA_DIR DESCRIPTOR_SET REGISTRY_URL, then NAME:SETTING=VALUE,... for each way to configure them.
 */
public class Write {
  public static void main(String[] args) throws Exception {
    GenericRecord order = order(args[0]);
    DynamicMessage payment = payment(args[1]);
    emit("local/order/single-object", new BinaryMessageEncoder<>(GenericData.get(), order.getSchema()).encode(order).array(), new RecordHeaders());
    for (String codec : List.of("snappy", "zstandard")) {
      var container = new ByteArrayOutputStream();
      try (var writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
        writer.setCodec(CodecFactory.fromString(codec)).create(order.getSchema(), container).append(order);
      }
      emit("container/order/" + codec, container.toByteArray(), new RecordHeaders());
    }
    for (String way : List.of(args).subList(3, args.length)) {
      var config = new HashMap<String, Object>(Map.of("apicurio.registry.url", args[2], "apicurio.registry.auto-register", "true"));
      String[] parts = way.split("[:,]");
      for (String setting : List.of(parts).subList(1, parts.length)) {
        config.put("apicurio.registry." + setting.split("=")[0], setting.split("=")[1]);
      }
      serialise("order", parts[0], new AvroKafkaSerializer<>(), config, order);
      serialise("payment", parts[0], new ProtobufKafkaSerializer<>(), config, payment);
    }
    System.exit(0); // The HTTP client's threads would keep the JVM alive.
  }

  static <T> void serialise(String name, String way, Serializer<T> serialiser, Map<String, Object> config, T value) throws Exception {
    var headers = new RecordHeaders();
    serialiser.configure(config, false);
    emit("registry/" + name + "/" + way, serialiser.serialize(name, headers, value), headers);
  }

  static void emit(String name, byte[] value, Headers headers) throws Exception {
    var list = new ArrayList<Object>();
    headers.forEach(header -> list.add(Map.of("key", header.key(), "value", header.value())));
    System.out.println(new ObjectMapper().writeValueAsString(Map.of("case", name, "value", value, "headers", list)));
  }

  static GenericRecord order(String folder) throws Exception {
    var parser = new Schema.Parser();
    Schema address = parser.parse(new File(folder, "Address.avsc"));
    Schema customer = parser.parse(new File(folder, "Customer.avsc"));
    GenericRecord home = new GenericRecordBuilder(address).set("city", "Oslo").build();
    return new GenericRecordBuilder(parser.parse(new File(folder, "Order.avsc")))
        .set("id", 9007199254740993L)
        .set("total", ByteBuffer.wrap(BigInteger.valueOf(-1234).toByteArray()))
        .set("day", -1)
        .set("at", 1772705730120L)
        .set("note", "th\u00e9")
        .set("customer", new GenericRecordBuilder(customer).set("name", "c1").set("home", home).build())
        .set("sizes", List.of(0.1))
        .build();
  }

  static DynamicMessage payment(String descriptorSet) throws Exception {
    var files = new HashMap<String, FileDescriptor>();
    for (var file : FileDescriptorSet.parseFrom(new FileInputStream(descriptorSet)).getFileList()) {
      files.put(file.getName(), FileDescriptor.buildFrom(file, file.getDependencyList().stream().map(files::get).toArray(FileDescriptor[]::new)));
    }
    var payment = DynamicMessage.newBuilder(files.get("payment.proto").findMessageTypeByName("Payment"));
    TextFormat.merge("id: 18446744073709551615 amount {currency: 'EUR' cents: -1234} paid_at {seconds: 1772705730 nanos: 120000000} attempts: [1, -1]", payment);
    return payment.build();
  }
}
