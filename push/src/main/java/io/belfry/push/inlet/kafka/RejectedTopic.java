package io.belfry.push.inlet.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.belfry.push.inlet.InletSource;
import io.belfry.push.inlet.Rejection;
import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.kafka.KafkaTopics;
import io.belfry.push.support.Failures;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The topic to which a Kafka inlet copies bad records. A failure here never stops the inlet,
 * because the original is still in its own topic: the process's log names its offset, and the
 * latest copies wait for another try. The inlet's thread owns it.
 */
final class RejectedTopic {
  static final Map<String, String> CONFIGS =
      Map.of(
          "retention.ms", Long.toString(Duration.ofDays(7).toMillis()),
          "retention.bytes", Integer.toString(64 << 20),
          "segment.bytes", Integer.toString(16 << 20));

  private static final Logger LOG = LoggerFactory.getLogger(RejectedTopic.class);
  private static final long MIN_RETRY_NANOS = Duration.ofSeconds(2).toNanos();

  /** A try blocks the inlet, so the pause after it is this many times as long. */
  private static final int PAUSE_FACTOR = 10;

  private final KafkaSettings kafka;
  private final String name;
  private final Deque<byte[]> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private long retryAt = System.nanoTime();
  private boolean exists;
  private @Nullable Producer<byte[], byte[]> producer;
  private volatile boolean failing;

  RejectedTopic(KafkaSettings kafka, String name) {
    this.kafka = kafka;
    this.name = name;
  }

  void add(List<Rejection> rejections) throws InterruptedException {
    for (Rejection rejection : rejections) {
      byte[] json = rejection.json();
      waiting.add(json);
      waitingBytes += json.length;
    }
    flush();
    if (failing && !rejections.isEmpty()) {
      LOG.warn(
          "Skipped bad records, which are not in {} yet: {}",
          name,
          rejections.stream().map(Rejection::source).toList());
    }
    while (waitingBytes > InletSource.BATCH_BYTES) {
      waitingBytes -= waiting.remove().length;
    }
  }

  /** Creates the topic if it is missing, and writes what waits. */
  void flush() throws InterruptedException {
    long began = System.nanoTime();
    if ((exists && waiting.isEmpty()) || began - retryAt < 0) {
      return;
    }
    try {
      write();
      failing = false;
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      if (!failing) {
        LOG.warn("Cannot write to the topic {}, and keeps trying: {}", name, Failures.describe(e));
      }
      failing = true;
      exists = false;
      close();
      long now = System.nanoTime();
      retryAt = now + Math.max(MIN_RETRY_NANOS, PAUSE_FACTOR * (now - began));
    }
  }

  /** For any thread. */
  boolean failing() {
    return failing;
  }

  void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
    }
  }

  private void write() throws ExecutionException, InterruptedException, TimeoutException {
    if (!exists) {
      try (Admin admin = kafka.admin()) {
        KafkaTopics.ensure(admin, name, 1, CONFIGS);
      }
      exists = true;
    }
    List<Future<?>> sent = new ArrayList<>();
    for (byte[] json : waiting) {
      if (producer == null) {
        producer = kafka.producer();
      }
      Future<?> one = producer.send(new ProducerRecord<>(name, json));
      sent.add(one);
      if (one.isDone()) {
        // After a failure, each further send could block for a whole time-out.
        one.get();
      }
    }
    for (Future<?> one : sent) {
      one.get(2L * KafkaSettings.TIMEOUT_MILLIS, MILLISECONDS);
      waitingBytes -= waiting.remove().length;
    }
  }
}
