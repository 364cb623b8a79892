package io.belfry.push.log.kafka;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.MessageLog.Entry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Writes one batch at a time and waits for it. One thread owns it. */
final class TopicWriter {
  /** Reached only if the producer's own thread has died. */
  private static final long GIVE_UP_MILLIS = 12L * KafkaSettings.TIMEOUT_MILLIS;

  private final LogTopic topic;
  private final RollbackGuard guard;
  private final Map<Integer, SeenRecord> latest = new HashMap<>();
  private final DisconnectDetector disconnects;
  private @Nullable Producer<byte[], byte[]> producer;

  TopicWriter(LogTopic topic, RollbackGuard guard) {
    this.topic = topic;
    this.guard = guard;
    disconnects = new DisconnectDetector(topic::brokerChanges);
  }

  /** Call it with no entries too, so that an idle writer detects a lost connection. */
  void write(List<Entry> entries) throws ExecutionException, InterruptedException {
    if (producer == null) {
      producer = topic.settings().kafka().producer();
      disconnects.watch(producer.metrics());
    }
    List<SeenRecord> written;
    try {
      written = send(producer, entries);
    } catch (ExecutionException | RuntimeException e) {
      // Drops what is still buffered, which would otherwise be written past a hole, and whatever
      // the producer remembers of a topic that may be gone.
      close();
      guard.verifyLater(latest.values());
      throw e;
    }
    if (disconnects.anySinceLastCall()) {
      guard.verifyLater(latest.values());
      // Some of these may have been accepted before the broker restarted.
      guard.verifyLater(written);
    }
    written.forEach(record -> latest.put(record.partition(), record));
  }

  void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
    }
  }

  /** Returns where Kafka put them. */
  private List<SeenRecord> send(Producer<byte[], byte[]> to, List<Entry> entries)
      throws ExecutionException, InterruptedException {
    String name = topic.settings().name();
    if (entries.isEmpty()) {
      // After a failure the producer is new, so this shows whether the brokers are back.
      to.partitionsFor(name);
      return List.of();
    }
    long epoch = topic.epoch();
    List<SeenRecord> accepted = new ArrayList<>();
    var written = new CompletableFuture<List<SeenRecord>>();
    var unanswered = new AtomicInteger(entries.size());
    // Only the producer's own thread reports a success, so the list needs no lock.
    Callback callback =
        (metadata, failure) -> {
          if (failure != null) {
            written.completeExceptionally(failure);
            return;
          }
          if (metadata.hasOffset()) {
            accepted.add(
                new SeenRecord(
                    epoch, metadata.partition(), metadata.offset(), metadata.timestamp()));
          }
          if (unanswered.decrementAndGet() == 0) {
            written.complete(accepted);
          }
        };
    for (Entry entry : entries) {
      if (written.isDone()) {
        // It failed, and each further send could block for a whole time-out.
        break;
      }
      to.send(new ProducerRecord<>(name, entry.partition(), null, entry.record()), callback);
    }
    try {
      return written.get(GIVE_UP_MILLIS, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new ExecutionException(e);
    }
  }
}
