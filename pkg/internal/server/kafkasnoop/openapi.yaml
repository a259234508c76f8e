info:
  title: kubectl kafka, as KafkaSnoop
  description: The routes of KafkaSnoop. The native API is described at /api/v1/openapi.json.
paths:
  /api/openapi.json:
    get:
      operationId: getOpenAPI
      summary: This document
      responses:
        '200': {$ref: '#/components/responses/OpenAPI'}
        default: &problem {$ref: '#/components/responses/Problem'}
  /api/topics:
    get:
      operationId: listTopics
      summary: All topics
      responses:
        '200':
          description: The topics, by name.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Topic'}}
        default: *problem
  /api/topics/{topic}:
    get:
      operationId: listMessages
      summary: The newest messages, with keys and values as strings
      parameters: &messageParameters
        - $ref: '#/components/parameters/topic'
        - $ref: '#/components/parameters/partition'
        - $ref: '#/components/parameters/minOffset'
        - $ref: '#/components/parameters/schema'
        - {name: max, in: query, description: Offsets to read from the end of each partition., schema: {type: integer, default: 10}}
      responses:
        '200':
          description: Newest first. An unknown topic has none.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Message'}}
        default: *problem
    post:
      operationId: publishRecords
      summary: Publish one record or many
      parameters:
        - $ref: '#/components/parameters/topic'
        - $ref: '#/components/parameters/schema'
        - $ref: '#/components/parameters/keySchema'
        - $ref: '#/components/parameters/subject'
        - $ref: '#/components/parameters/keySubject'
      requestBody: {$ref: '#/components/requestBodies/Records'}
      responses:
        '200': {$ref: '#/components/responses/Published'}
        default: *problem
  /api/{topic}:
    get:
      operationId: listDecodedMessages
      summary: The newest messages, with decoded keys and values as objects
      parameters: *messageParameters
      responses:
        '200':
          description: Newest first. An unknown topic has none.
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/DecodedMessage'}}
        default: *problem
  /ws/{topic}:
    get:
      operationId: follow
      summary: A WebSocket with one text frame for each record, offset|topic-partition|key|value|timestamp
      parameters: &socketParameters
        - $ref: '#/components/parameters/topic'
        - $ref: '#/components/parameters/partition'
        - $ref: '#/components/parameters/minOffset'
        - $ref: '#/components/parameters/schema'
      responses: &socketResponses
        '101': {description: The WebSocket is open.}
        default: *problem
  /ws/topics/{topic}:
    get:
      operationId: followTopic
      summary: The same as /ws/{topic}
      parameters: *socketParameters
      responses: *socketResponses
  /api/schemas:
    get:
      operationId: listSchemas
      summary: The local Avro schemas
      responses:
        '200':
          description: Those that loaded, and those that did not.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Schemas'}
        default: *problem
  /api/schemas/{name}:
    get:
      operationId: getSchema
      summary: One Avro schema, with its references inlined
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: The schema.
          content:
            application/json:
              schema: {type: object, additionalProperties: true}
        default: *problem
  /json:
    post:
      operationId: decodeDatum
      summary: Decode one Avro datum
      parameters:
        - $ref: '#/components/parameters/schema'
        - {name: schemaFingerPrint, in: query, description: In base64., schema: {type: string}}
        - {name: schemaFingerPrintAlgorithm, in: query, schema: {type: string, default: SHA-256}}
      requestBody:
        content:
          avro/binary:
            schema: {type: string, format: binary}
      responses:
        '200':
          description: Each schema that fits.
          content:
            application/json:
              schema:
                type: object
                required: [schemas]
                properties:
                  schemas:
                    type: array
                    items:
                      type: object
                      required: [schema, message]
                      properties:
                        schema: {type: string}
                        message: {$ref: '#/components/schemas/Any'}
        default: *problem
  /api/deserialise:
    post:
      operationId: decodeRecord
      summary: Decode one record's key and value
      parameters: [$ref: '#/components/parameters/schema']
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                topic: {type: string}
                partition: {oneOf: [type: string, type: integer]}
                key: {type: string, format: byte}
                value: {type: string, format: byte}
      responses:
        '200':
          description: What was decoded is an object with payloads. Anything else is a string.
          content:
            application/json:
              schema:
                type: object
                required: [topic, partition, key, value]
                additionalProperties: true
                properties:
                  topic: {type: string}
                  partition: {type: string}
                  key: {$ref: '#/components/schemas/Any'}
                  value: {$ref: '#/components/schemas/Any'}
        default: *problem
components:
  parameters:
    partition: {name: partition, in: query, description: Only this partition., schema: {type: integer}}
    minOffset: {name: minOffset, in: query, description: No offset below this one., schema: {type: integer, format: int64, default: 0}}
  schemas:
    Topic:
      type: object
      required: [name, partitions, urls]
      properties:
        name: {type: string}
        partitions:
          type: array
          items:
            type: object
            required: [index, beginOffset, endOffset, inSyncReplicas, offlineReplicas]
            properties:
              index: {type: integer}
              beginOffset: {type: integer, format: int64}
              endOffset: {type: integer, format: int64}
              inSyncReplicas: {type: integer}
              offlineReplicas: {type: integer}
        urls:
          type: object
          required: [get, websocket]
          properties:
            get: {type: string}
            websocket: {type: string}
    Message:
      type: object
      required: [offset, partition, key, value, timestamp]
      properties:
        offset: {type: integer, format: int64}
        partition: {type: string, description: 'The topic, a hyphen and the index.'}
        key: {type: string}
        value: {type: string}
        timestamp: {type: string, description: UTC without a zone.}
    DecodedMessage:
      type: object
      description: It also has every further property of a deserialiser's reply.
      required: [offset, partition, key, value, timestamp]
      additionalProperties: true
      properties:
        offset: {type: integer, format: int64}
        partition: {oneOf: [type: string, type: integer]}
        key: {$ref: '#/components/schemas/Any'}
        value: {$ref: '#/components/schemas/Any'}
        timestamp: {type: string}
    Schemas:
      type: object
      required: [schemas, failedToParse]
      properties:
        schemas:
          type: array
          items:
            type: object
            required: [name, sha256FingerPrint, aliases, type, fields, contentUrl]
            properties:
              name: {type: string}
              sha256FingerPrint: {type: string, format: byte}
              aliases: {type: array, items: {type: string}}
              type: {type: string}
              fields: {type: array, items: {type: string}}
              contentUrl: {type: string}
        failedToParse:
          type: array
          items:
            type: object
            required: [name, dependencies]
            properties:
              name: {type: string}
              dependencies: {type: array, items: {type: string}}
