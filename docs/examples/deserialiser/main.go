// Command deserialiser is an example of a service for --deserialiser. It reads a made-up sensor format:
// two bytes of sensor number and two of tenths of a degree, both big-endian.
//
//	go run ./docs/examples/deserialiser
//	kubectl kafka snoop readings --deserialiser http://localhost:9100/api/deserialise
package main

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
)

type reading struct {
	Sensor  uint16  `json:"sensor"`
	Celsius float64 `json:"celsius"`
}

func decode(data []byte) (reading, error) {
	if len(data) != 4 {
		return reading{}, fmt.Errorf("a reading has 4 bytes, not %d", len(data))
	}
	return reading{binary.BigEndian.Uint16(data), float64(int16(binary.BigEndian.Uint16(data[2:]))) / 10}, nil
}

// wholeRecord is the first contract: a record comes as JSON, and the reply may add properties of its own.
func wholeRecord(request *http.Request) (any, error) {
	var record struct {
		Topic, Partition string
		Key, Value       []byte // They arrive in base64.
	}
	if err := json.NewDecoder(request.Body).Decode(&record); err != nil {
		return nil, err
	}
	value, err := decode(record.Value)
	return map[string]any{
		"topic": record.Topic, "partition": record.Partition, "key": string(record.Key), "value": value, "formatVersion": 1,
	}, err
}

// oneField is the second contract: the body is the bytes of one key or value.
func oneField(request *http.Request) (any, error) {
	data, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func answerWith(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		reply, err := handle(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(reply); err != nil {
			log.Print(err)
		}
	}
}

func main() {
	address := flag.String("listen", "localhost:9100", "address to listen on")
	flag.Parse()
	http.Handle("POST /api/deserialise", answerWith(wholeRecord))
	http.Handle("POST /json", answerWith(oneField))
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on http://%s", listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}
