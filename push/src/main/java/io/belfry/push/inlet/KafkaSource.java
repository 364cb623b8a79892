package io.belfry.push.inlet;

import io.belfry.push.inlet.TopicHistory.Identity;
import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.kafka.Topics;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** A Kafka topic. Its consumer group gives each partition to one process at a time. */
public final class KafkaSource implements InletSource {
  /**
   * What to read, and how.
   *
   * @param user null where records are in Belfry's own JSON
   * @param data the part of an existing event to send, or null for all of it
   * @param rejectedTopic where bad records are set aside
   */
  public record Settings(
      String topic,
      String group,
      @Nullable Recipient user,
      @Nullable EventField data,
      String rejectedTopic) {
    boolean existingEvents() {
      return user != null;
    }
  }

  static final int NEW_TOPIC_PARTITIONS = 4;

  private static final int UNANSWERED_UNTIL_RECONNECT = 6;

  private final KafkaSettings kafka;
  private final Settings settings;
  private final TopicHistory history;
  private final RejectedTopic rejected;
  private final RecentLoss loss;
  private @Nullable Admin admin;
  private @Nullable GroupOffsets offsets;
  private @Nullable GroupConsumer consumer;
  private int unanswered;
  private volatile boolean leaderless;

  public KafkaSource(KafkaSettings kafka, Settings settings, CuratorFramework curator) {
    this.kafka = kafka;
    this.settings = settings;
    history = new TopicHistory(curator, settings.group(), settings.topic());
    rejected = new RejectedTopic(kafka, settings.rejectedTopic());
    loss = new RecentLoss("topic " + settings.topic());
  }

  @Override
  public String name() {
    return "topic " + settings.topic();
  }

  @Override
  public void open() throws ExecutionException, InterruptedException {
    if (admin == null) {
      admin = kafka.admin();
    }
    Identity identity = identify(admin);
    if (offsets == null || !offsets.identity().equals(identity)) {
      offsets = new GroupOffsets(settings, identity, history, loss);
    }
    offsets.chooseStarts(admin);
    consumer = new GroupConsumer(kafka, settings, admin, offsets);
  }

  @Override
  public List<Item> take() throws ExecutionException, InterruptedException {
    try {
      if (consumer == null) {
        open();
      }
      history.flush();
      rejected.flush();
      List<Item> items =
          read(Objects.requireNonNull(consumer), Objects.requireNonNull(offsets).identity());
      unanswered = 0;
      return items;
    } catch (ExecutionException e) {
      // A new member would have to wait for the old one's session, so a short outage keeps this
      // one.
      if (++unanswered % UNANSWERED_UNTIL_RECONNECT == 0) {
        close();
      }
      throw e;
    } catch (RuntimeException | OutOfMemoryError e) {
      // The consumer may have moved past records that nobody has seen.
      close();
      throw e;
    }
  }

  @Override
  public void acknowledge(int count, List<Rejection> rejections) throws InterruptedException {
    rejected.add(rejections);
    Objects.requireNonNull(consumer).acknowledge(count);
  }

  @Override
  public Optional<String> explain(Throwable failure) {
    return KafkaInletCheck.explain(failure, settings);
  }

  @Override
  public Optional<String> warning() {
    if (leaderless) {
      return Optional.of("a partition has no leader, so its records wait");
    }
    return rejected.failing()
        ? Optional.of(
            "it cannot write to the topic %s, so only its log names the bad records that it skips"
                .formatted(settings.rejectedTopic()))
        : Optional.empty();
  }

  @Override
  public Optional<String> loss() {
    return loss.summary();
  }

  @Override
  public void close() {
    GroupConsumer closing = consumer;
    consumer = null;
    rejected.close();
    if (admin != null) {
      admin.close(Duration.ZERO);
      admin = null;
    }
    if (closing != null) {
      closing.close();
    }
  }

  private Identity identify(Admin client) throws ExecutionException, InterruptedException {
    String clusterId = String.valueOf(client.describeCluster().clusterId().get());
    Optional<TopicDescription> topic =
        settings.existingEvents()
            ? Topics.find(client, settings.topic())
            : Optional.of(Topics.ensure(client, settings.topic(), NEW_TOPIC_PARTITIONS, Map.of()));
    if (topic.isEmpty()) {
      if (history.read().isEmpty()) {
        // Whatever it holds when it appears is newer than this inlet.
        history.write(Identity.of(clusterId, ""));
      }
      throw new InletException("the topic does not exist");
    }
    KafkaInletCheck.requireId(topic.get());
    return Identity.of(clusterId, topic.get().topicId().toString());
  }

  private List<Item> read(GroupConsumer from, Identity identity)
      throws ExecutionException, InterruptedException {
    Optional<GroupConsumer.Batch> batch = from.poll();
    if (batch.isEmpty()) {
      close();
      return List.of();
    }
    leaderless = batch.get().leaderless();
    return batch.get().records().stream().<Item>map(one -> new Consumed(one, identity)).toList();
  }

  private final class Consumed implements Item {
    private final ConsumerRecord<byte[], byte[]> record;
    private final Identity topic;

    Consumed(ConsumerRecord<byte[], byte[]> record, Identity topic) {
      this.record = record;
      this.topic = topic;
    }

    @Override
    public List<Entry> check(Publisher publisher) throws BadMessageException, BadEntryException {
      byte[] value = record.value();
      if (value == null) {
        // A tombstone is a compacted topic's housekeeping, and no event.
        return List.of();
      }
      String id = EntryIds.of(position(), value);
      Recipient user = settings.user();
      if (user == null) {
        return publisher.check(value, id);
      }
      EventField data = settings.data();
      return publisher.checkEvent(
          user.of(record.key(), value), id, data == null ? value : data.require(value));
    }

    /** With the group, because two inlets may tell one user two things about one event. */
    private String position() {
      return topic.topicId()
          + " "
          + record.partition()
          + " "
          + record.offset()
          + " "
          + record.timestamp()
          + " "
          + settings.group();
    }

    @Override
    public Rejection reject(String reason) {
      String place =
          "%s partition %d offset %d".formatted(name(), record.partition(), record.offset());
      return Rejection.of(place, reason, record.value());
    }
  }
}
