package io.belfry.push.kafka;

import io.belfry.push.support.Failures;
import io.belfry.push.support.SetupException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * How to reach Kafka, and the one place that builds its clients. Its string form leaves out the
 * properties, which hold passwords.
 *
 * @param properties the user's, such as SASL and TLS; they override Belfry's tuning
 */
public record KafkaSettings(String bootstrap, Map<String, String> properties) {
  /** The delivery guarantees depend on these properties, so a user may not set them. */
  public static final Set<String> RESERVED =
      Set.of(
          "bootstrap.servers",
          "acks",
          "enable.idempotence",
          "transactional.id",
          "enable.auto.commit",
          "auto.offset.reset",
          "group.id");

  /** Leaves room for the largest message that can be configured, with its recipients. */
  public static final int MAX_RECORD_BYTES = 16 << 20;

  /** A publisher waits about this long for its 503 when Kafka hangs. */
  public static final int TIMEOUT_MILLIS = 5000;

  public Admin admin() {
    try {
      return Admin.create(
          clientProperties(
              Map.of(
                  "default.api.timeout.ms", TIMEOUT_MILLIS, "request.timeout.ms", TIMEOUT_MILLIS)));
    } catch (KafkaException e) {
      if (Failures.describe(e).contains("JAAS")) {
        // Kafka's own message quotes the word that it could not parse, which may be the password.
        throw new SetupException(
            "sasl.jaas.config in kafka.properties is missing or malformed. It must look like:"
                + " <login module> required username=\"...\" password=\"...\";");
      }
      throw e;
    }
  }

  public Producer<byte[], byte[]> producer() {
    Map<String, Object> tuning = new HashMap<>();
    tuning.put("acks", "all");
    tuning.put("enable.idempotence", true);
    tuning.put("linger.ms", 1);
    tuning.put("max.block.ms", TIMEOUT_MILLIS);
    tuning.put("request.timeout.ms", TIMEOUT_MILLIS - 1000);
    tuning.put("delivery.timeout.ms", TIMEOUT_MILLIS);
    tuning.put("max.request.size", MAX_RECORD_BYTES);
    tuning.put("buffer.memory", MAX_RECORD_BYTES);
    return new KafkaProducer<>(
        clientProperties(tuning), new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** A consumer that neither commits nor resets its position by itself, unless tuned to. */
  public Consumer<byte[], byte[]> consumer(Map<String, Object> tuning) {
    Map<String, Object> all = new HashMap<>();
    all.put("enable.auto.commit", false);
    all.put("auto.offset.reset", "none");
    all.put("allow.auto.create.topics", false);
    all.put("default.api.timeout.ms", TIMEOUT_MILLIS);
    all.put("fetch.max.bytes", 4 << 20);
    all.putAll(tuning);
    return new KafkaConsumer<>(
        clientProperties(all), new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private Map<String, Object> clientProperties(Map<String, Object> tuning) {
    Map<String, Object> all = new HashMap<>(tuning);
    all.put("bootstrap.servers", bootstrap);
    all.put("enable.metrics.push", false);
    all.put("metric.reporters", "");
    // Lets the kernel size the buffers. Kafka's default of 64 KB stalls larger fetches.
    all.put("receive.buffer.bytes", -1);
    all.put("send.buffer.bytes", -1);
    all.putAll(properties);
    return all;
  }

  @Override
  public String toString() {
    return "Kafka at " + bootstrap;
  }
}
