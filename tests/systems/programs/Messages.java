import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

/** Sends compressed records to the broker at the address given, and reads them back as a member of a group. */
public class Messages {
  static final int COUNT = 50000;

  public static void main(String[] args) {
    Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "compression.type", "zstd", "group.id",
        "readers", "auto.offset.reset", "earliest");
    try (var producer = new KafkaProducer<>(settings, new IntegerSerializer(), new StringSerializer())) {
      for (int i = 0; i < COUNT; i++) producer.send(new ProducerRecord<>("numbers", i, "ü" + (long) i * i));
    }
    int next = 0;
    try (var consumer = new KafkaConsumer<>(settings, new IntegerDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of("numbers"));
      while (next < COUNT) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          if (record.key() != next || !record.value().equals("ü" + (long) next * next))
            throw new AssertionError(record);
          next++;
        }
      }
    }
    System.out.println("read " + next);
  }
}
