package io.belfry.push.log.kafka;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.LogLimits;
import io.belfry.push.log.MessageLog;
import io.belfry.push.log.OpenTails;
import io.belfry.push.log.TailState;
import io.belfry.push.support.Batcher;
import io.belfry.push.support.RetryLoop;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import org.apache.kafka.clients.admin.OffsetSpec;

/**
 * A log that is one Kafka topic. Kafka's clients can block in any call, so appending, asking for
 * ends, reading and watching the topic each have a thread.
 */
public final class KafkaLog implements MessageLog {
  /** What Kafka adds to a record that is alone in its batch, and some to spare. */
  private static final int BATCH_OVERHEAD_BYTES = 128;

  private final LogTopic topic;
  private final String clusterId;
  private final OpenTails tails;
  private final TopicWriter writer;
  private final TopicReader reader;
  private final Batcher<List<Entry>, Void> appends;
  private final Batcher<Integer, Map<Integer, Long>> ends;
  private final RetryLoop reading;
  private final RetryLoop watching;
  private volatile boolean started;

  private KafkaLog(KafkaSettings kafka, LogTopic topic, String clusterId, MeterRegistry meters) {
    this.topic = topic;
    this.clusterId = clusterId;
    tails = new OpenTails(meters);
    var guard = new RollbackGuard(kafka, topic);
    writer = new TopicWriter(kafka, topic, guard::verifyLater);
    reader = new TopicReader(kafka, topic, guard);
    appends =
        new Batcher<>(
            "kafka-log-append",
            LogLimits.MAX_BYTES,
            all -> {
              writer.write(all.stream().flatMap(List::stream).toList());
              return null;
            });
    ends =
        new Batcher<>(
            "kafka-log-ends",
            LogLimits.MAX_END_REQUESTS,
            requested ->
                requested.isEmpty() ? Map.of() : topic.offsets(requested, OffsetSpec.latest()));
    reading = new RetryLoop("kafka-log-read", Duration.ofSeconds(1), this::read, reader::close);
    watching = new RetryLoop("kafka-log-topic", Duration.ofSeconds(1), guard::check);
  }

  /** Blocks, and checks that Kafka can hold the log. It creates nothing until {@link #start}. */
  public static KafkaLog connect(KafkaSettings kafka, TopicSettings settings, MeterRegistry meters)
      throws ExecutionException, InterruptedException {
    var topic = new LogTopic(kafka, settings);
    try {
      return new KafkaLog(kafka, topic, topic.check(), meters);
    } catch (ExecutionException | RuntimeException e) {
      topic.close();
      throw e;
    }
  }

  /** Blocks, and creates the topic if it is missing. Until then the log is unreachable. */
  public KafkaLog start() throws ExecutionException, InterruptedException {
    topic.open();
    appends.start();
    ends.start();
    reading.start();
    watching.start();
    started = true;
    return this;
  }

  public String clusterId() {
    return clusterId;
  }

  @Override
  public int userPartitions() {
    return topic.settings().log().userPartitions();
  }

  @Override
  public CompletableFuture<Void> append(List<Entry> entries) {
    if (!started) {
      return refuse("starting");
    }
    // Refused here, or Kafka would fail the other requests of the batch with it.
    for (Entry entry : entries) {
      if (entry.record().length + BATCH_OVERHEAD_BYTES > topic.status().maxRecordBytes()) {
        return refuse("a record is larger than the topic's max.message.bytes");
      }
    }
    return appends.submit(entries, LogLimits.bytes(entries));
  }

  @Override
  public CompletableFuture<End> end(int partition) {
    if (!started) {
      return refuse("starting");
    }
    // Read before the offset: an old epoch with a new offset gives a gap, but a new epoch with an
    // old offset would skip records.
    long epoch = topic.epoch();
    return ends.submit(partition, 1)
        .thenApply(offsets -> new End(epoch, Objects.requireNonNull(offsets.get(partition))));
  }

  @Override
  public Tail tail(int partition, Reader partitionReader) {
    Tail tail = tails.open(partition, partitionReader);
    reading.wake();
    return tail;
  }

  @Override
  public boolean reachable() {
    return started
        && topic.status().writable()
        && watching.failure().isEmpty()
        && reading.failure().isEmpty();
  }

  @Override
  public void close() {
    appends.close();
    writer.close();
    reading.close();
    watching.close();
    ends.close();
    topic.close();
  }

  private static <T> CompletableFuture<T> refuse(String reason) {
    return CompletableFuture.failedFuture(new RejectedExecutionException(reason));
  }

  private void read() throws ExecutionException, InterruptedException {
    Map<Integer, TailState> open = tails.snapshot();
    if (open.isEmpty()) {
      reader.close();
    } else {
      reader.advance(open);
      reading.wake();
    }
  }
}
