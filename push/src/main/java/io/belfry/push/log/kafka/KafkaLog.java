package io.belfry.push.log.kafka;

import io.belfry.push.log.RemoteLog;
import io.belfry.push.log.TailState;
import io.belfry.push.support.RetryLoop;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.OffsetSpec;

/** A log that is one Kafka topic. One more thread watches the topic for changes and losses. */
public final class KafkaLog extends RemoteLog {
  /** What Kafka adds to a record that is alone in its batch, and some to spare. */
  private static final int BATCH_OVERHEAD_BYTES = 128;

  private final LogTopic topic;
  private final String clusterId;
  private final TopicWriter writer;
  private final TopicReader reader;
  private final RetryLoop watching;

  /** Blocks, and checks that Kafka can hold the log. It creates nothing until {@link #start}. */
  public KafkaLog(TopicSettings settings, MeterRegistry meters)
      throws ExecutionException, InterruptedException {
    super("kafka-log", settings.log(), meters);
    topic = new LogTopic(settings);
    try {
      clusterId = topic.check();
    } catch (ExecutionException | RuntimeException e) {
      topic.close();
      throw e;
    }
    var guard = new RollbackGuard(topic);
    writer = new TopicWriter(topic, guard);
    reader = new TopicReader(topic, guard);
    watching = new RetryLoop("kafka-log-topic", Duration.ofSeconds(1), guard::check);
  }

  /** Blocks, and creates the topic if it is missing. Until then the log is unreachable. */
  public KafkaLog start() throws ExecutionException, InterruptedException {
    topic.open();
    startThreads();
    watching.start();
    return this;
  }

  public String clusterId() {
    return clusterId;
  }

  @Override
  public CompletableFuture<Void> append(List<Entry> entries) {
    // Refused here, or Kafka would fail the other requests of the batch with it.
    for (Entry entry : entries) {
      if (entry.record().length + BATCH_OVERHEAD_BYTES > topic.status().maxRecordBytes()) {
        return refuse("a record is larger than the topic's max.message.bytes");
      }
    }
    return super.append(entries);
  }

  @Override
  public boolean reachable() {
    return topic.status().writable() && watching.failure().isEmpty() && super.reachable();
  }

  @Override
  public void close() {
    super.close();
    writer.close();
    watching.close();
    topic.close();
  }

  @Override
  protected void write(List<List<Entry>> batch) throws Exception {
    writer.write(batch.stream().flatMap(List::stream).toList());
  }

  @Override
  protected IntFunction<End> readEnds(List<Integer> partitions) throws Exception {
    // Read before the offset: an old epoch with a new offset gives a gap, but a new epoch with an
    // old offset would skip records.
    long epoch = topic.epoch();
    Map<Integer, Long> offsets = topic.offsets(partitions, OffsetSpec.latest());
    return partition -> new End(epoch, Objects.requireNonNull(offsets.get(partition)));
  }

  @Override
  protected void advance(Map<Integer, TailState> open) throws Exception {
    reader.advance(open);
  }

  @Override
  protected void stopReading() {
    reader.close();
  }
}
