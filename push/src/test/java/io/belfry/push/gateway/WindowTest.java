package io.belfry.push.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.push.log.memory.MemoryLog;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.LogRecord;
import io.belfry.push.message.MessageLimits;
import io.belfry.push.message.Publisher;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowTest {
  private static final List<String> USERS = List.of("ann", "bob", "钟", "rare");

  private record Sent(long offset, String user, String data) {}

  private long now;
  private final InstantSource clock = () -> Instant.ofEpochMilli(now);
  private final MemoryLog log = new MemoryLog(1, clock);
  private final Publisher publisher = new Publisher(log, MessageLimits.DEFAULT);
  private final Window.Follower follower = new Window.Follower(() -> {});
  private final List<Sent> sent = new ArrayList<>();

  @Test
  void whateverIsDroppedTheRestIsReadAndReplayedWholeAndInOrder() throws Exception {
    var random = new Random(6);
    try (var windows = new Windows(log, clock, Duration.ofSeconds(1), 3 << 20)) {
      Window window = windows.follow(0, follower);
      long epoch = window.read(follower).epoch();
      for (int round = 0; round < 150; round++) {
        int before = sent.size();
        for (int left = random.nextInt(600); left > 0; left--) {
          int size = random.nextInt(random.nextInt(100) == 0 ? 100_000 : 300);
          send(USERS.get(random.nextInt(random.nextInt(50) == 0 ? 4 : 3)), size);
        }
        Window.Slice slice = window.read(follower);
        assertThat(slice.records().stream().map(WindowTest::asSent).toList())
            .isEqualTo(sent.subList(before, sent.size()));

        List<String> names = USERS.subList(random.nextInt(4), 4);
        int from = (int) slice.start() + random.nextInt(sent.size() - (int) slice.start() + 1);
        if (random.nextInt(3) == 0) {
          assertThat(replay(window, epoch, names, from))
              .isEqualTo(sent.stream().skip(from).filter(s -> names.contains(s.user())).toList());
        }
        now += random.nextInt(random.nextInt(40) == 0 ? 3000 : 30);
        windows.sweep();
        assertThat(windows.bytes()).isEqualTo(window.bytes()).isLessThanOrEqualTo(3 << 20);
      }
      assertThat(window.page(epoch, USERS, 0, sent.size())).isNull();
    }
  }

  @Test
  void theInMemoryLogsRecordsOutliveTheLastClient() throws Exception {
    try (var windows = new Windows(log, clock, Duration.ofHours(1), 1 << 20)) {
      send("ann", 1);
      now += 2 * Windows.LINGER.toMillis();
      windows.sweep();

      long epoch = log.end(0).join().epoch();
      assertThat(replay(windows.follow(0, follower), epoch, USERS, 0)).isEqualTo(sent);
    }
  }

  @Test
  void memoryOutsideTheHeapIsBoundedAndGivenBack() throws Exception {
    long before = directBytes();
    try (var windows = new Windows(log, clock, Duration.ofHours(1), 32 << 20)) {
      for (int i = 0; i < 1000; i++) {
        send("ann", 100_000);
        sent.clear();
      }
      assertThat(directBytes() - before).isBetween(24L << 20, 40L << 20);
      assertThat(windows.bytes()).isLessThanOrEqualTo(32 << 20);
    }
    assertThat(directBytes() - before).isLessThan(8 << 20);
  }

  @Test
  void aFollowerThatHasLeftReadsNothing() throws Exception {
    try (var windows = new Windows(log, clock, Duration.ofHours(1), 1 << 20)) {
      Window window = windows.follow(0, follower);
      window.read(follower);
      window.followers().remove(follower);
      send("ann", 1);

      assertThat(window.read(follower)).isNull();
    }
  }

  private void send(String user, int size) throws BadMessageException {
    String data = "\"" + sent.size() + "x".repeat(size) + "\"";
    String request = "{\"user\":\"" + user + "\",\"data\":" + data + "}";
    publisher.append(publisher.check(request.getBytes(UTF_8))).join();
    sent.add(new Sent(sent.size(), user, data));
  }

  private List<Sent> replay(Window window, long epoch, List<String> names, long from) {
    List<Sent> replayed = new ArrayList<>();
    for (long next = from; next < sent.size(); ) {
      RecipientIndex.Page page = window.page(epoch, names, next, sent.size());
      page.records().forEach(record -> replayed.add(asSent(record)));
      next = page.end();
    }
    return replayed;
  }

  private static Sent asSent(LogRecord record) {
    ByteBuf data = Unpooled.buffer();
    record.writeData(data);
    return new Sent(record.offset(), record.names().get(0), data.toString(UTF_8));
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
