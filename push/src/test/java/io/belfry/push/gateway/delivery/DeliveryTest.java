package io.belfry.push.gateway.delivery;

import static io.belfry.testkit.Child.PATIENCE;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.push.gateway.GatewayFixture;
import io.belfry.push.gateway.GatewayFixture.Transport;
import io.belfry.push.gateway.cursor.Cursor;
import io.belfry.push.gateway.cursor.TimedCursor;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.message.Partitions;
import io.belfry.testkit.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeliveryTest {
  private GatewayFixture fixture;

  @BeforeEach
  void start() throws IOException {
    fixture = new GatewayFixture();
  }

  @AfterEach
  void stop() {
    fixture.close();
  }

  @ParameterizedTest
  @EnumSource
  void dataArrivesByteForByte(Transport transport) throws Exception {
    String text = "\"a, b\\r\\n \u2028 通知 🔔\"";
    RawClient alice = fixture.open(transport).hello(fixture.token("alice"), null).welcomed();

    // The lengths lie on both sides of each size of WebSocket header.
    for (int length : new int[] {0, 100, 65_300, 65_500, 250_000}) {
      String padding = '"' + "x".repeat(length) + '"';
      fixture.send(
          "alice", "[\r\n  9007199254740993,\n  1.10,\n  " + text + ", " + padding + "\n]");

      String frame = alice.nextText();
      while (frame.startsWith("{\"type\":\"ping\"")) {
        frame = alice.nextText();
      }
      assertThat(frame)
          .endsWith("[{\"data\":[9007199254740993,1.10," + text + "," + padding + "]}]}");
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachKindOfMessageSaysWhatItIs(Transport transport) throws Exception {
    String token = fixture.token("alice", "新闻");
    List<RawClient> both = List.of(fixture.open(transport), fixture.open(transport));
    both.forEach(client -> client.hello(token, null, "新闻").welcomed().expect("subscribed"));

    fixture.publish(
        """
        [{"user":"alice","data":1}, {"user":"bob","data":0}, {"topic":"新闻","id":"a7","data":2},
         {"topic":"sport","data":0}, {"everyone":true,"data":3}]
        """);

    for (RawClient client : both) {
      assertThat(client.messages(3))
          .map(Object::toString)
          .containsExactlyInAnyOrder(
              "{\"data\":1}",
              "{\"topic\":\"新闻\",\"id\":\"a7\",\"data\":2}",
              "{\"everyone\":true,\"data\":3}");
    }
  }

  @ParameterizedTest
  @EnumSource
  void resumingAgainAndAgainGivesEachNumberOnce(Transport transport) throws Exception {
    int count = 5000;
    RawClient alice = fixture.open(transport).hello(fixture.token("alice"), null).welcomed();
    List<String> got = new ArrayList<>();
    for (int round = 0; round < 50; round++) {
      int from = round * 100;
      FutureTask<Void> traffic = new FutureTask<>(() -> sendNumbers(from, from + 100));
      new Thread(traffic).start();
      got.addAll(alice.data(1));
      alice.close();
      alice = fixture.open(transport).hello(fixture.token("alice"), alice.cursor()).welcomed();
      traffic.get();
    }
    got.addAll(alice.data(count - got.size()));

    assertThat(got).isEqualTo(IntStream.range(0, count).mapToObj(String::valueOf).toList());
  }

  @Test
  void aConnectionWithoutACursorStartsAtNow() throws Exception {
    fixture.send("alice", 1);
    RawClient alice = fixture.connect("alice");
    fixture.send("alice", 2);

    assertThat(alice.data(1)).containsExactly("2");
  }

  @Test
  void closingOneConnectionLeavesTheUsersOtherAlone() throws Exception {
    RawClient first = fixture.connect("alice");
    RawClient second = fixture.connect("alice");
    first.close();
    await().atMost(PATIENCE).until(() -> fixture.gateway.connections() == 1);
    fixture.send("alice", 1);

    assertThat(second.data(1)).containsExactly("1");
    assertThat(fixture.gateway.users()).containsExactly("alice");
    second.close();
    await().atMost(PATIENCE).until(() -> fixture.presenceChanges.equals(List.of("alice", "alice")));
    assertThat(fixture.gateway.users()).isEmpty();
  }

  @Test
  void aCursorThatIsUnreadableForeignOrOfTheFutureGivesAGap() throws Exception {
    long epoch = fixture.log.end(0).join().epoch();
    String future = new Cursor(1000, 0).text(Cursor.fingerprint("alice", epoch, epoch));
    for (String cursor : List.of("nonsense", fixture.connect("bob").cursor(), future)) {
      RawClient alice = fixture.resume("alice", cursor);
      String beforeTheGap = alice.cursor();
      alice.expect("gap");
      fixture.send("alice", 1);

      assertThat(alice.data(1)).containsExactly("1");
      fixture.resume("alice", beforeTheGap).expect("gap");
    }
  }

  @Test
  void anOldCursorGivesAGapOnlyIfAMessageForItsClientHasExpired() throws Exception {
    fixture.close();
    fixture = new GatewayFixture(GatewayFixture.limits(), Duration.ofSeconds(1));
    RawClient alice = fixture.connect("alice");
    String expired = alice.cursor();
    fixture.publish("{\"topic\":\"busy\",\"data\":1}");
    await()
        .atMost(PATIENCE)
        .until(() -> fixture.meters.get("belfry.gateway.replay.bytes").gauge().value() == 0);
    while (alice.cursor().equals(expired)) {
      alice.expect("ping");
    }
    alice.close();

    RawClient again = fixture.resume("alice", alice.cursor());
    fixture.send("alice", 2);
    assertThat(again.data(1)).containsExactly("2");
    assertThat(fixture.resume("alice", expired).data(1)).containsExactly("2");
    RawClient subscriber = fixture.open().hello(fixture.token("alice", "busy"), expired, "busy");
    subscriber.welcomed().expect("subscribed");
    subscriber.expect("gap");
  }

  @Test
  void aBurstLargerThanTheWindowStillReachesOpenConnections() throws Exception {
    fixture.close();
    fixture = new GatewayFixture(GatewayFixture.limits().replay(1 << 10), Duration.ofMinutes(1));
    RawClient alice = fixture.connect("alice");
    String before = alice.cursor();

    fixture.publish(
        IntStream.range(0, 1000)
            .mapToObj(i -> "{\"user\":\"alice\",\"data\":" + i + "}")
            .collect(joining(",", "[", "]")));

    assertThat(alice.data(1000)).hasSize(1000).endsWith("999");
    await()
        .atMost(PATIENCE)
        .until(() -> fixture.meters.get("belfry.gateway.replay.bytes").gauge().value() <= 1 << 10);
    fixture.resume("alice", before).expect("gap");
  }

  @Test
  void anUnreadableRecordIsAGapOnAnOpenConnection() throws Exception {
    RawClient alice = fixture.connect("alice");
    fixture.log.append(List.of(new Entry(Partitions.of("alice", 4), new byte[] {9, 9})));

    alice.expect("gap");
    fixture.send("alice", 1);
    assertThat(alice.data(1)).containsExactly("1");
  }

  @Test
  void aSkippableRecordOnlyMovesCursorsButAnotherUnknownKindIsAGap() throws Exception {
    RawClient alice = fixture.connect("alice");
    String before = alice.cursor();
    int partition = Partitions.of("alice", 4);
    byte[] skippable = {1, (byte) 0x80};
    fixture.log.append(
        List.of(
            new Entry(partition, skippable), new Entry(fixture.log.sharedPartition(), skippable)));

    await()
        .pollInSameThread()
        .atMost(PATIENCE)
        .until(
            () -> offsets(alice.expect("ping").path("cursor").asString()).equals(List.of(1L, 1L)));
    fixture.send("alice", 1);
    fixture.log.append(List.of(new Entry(partition, skippable)));
    fixture.send("alice", 2);
    for (RawClient client : List.of(alice, fixture.resume("alice", before))) {
      assertThat(client.data(2)).containsExactly("1", "2");
      assertThat(offsets(client.cursor())).containsExactly(4L, 1L);
    }
    assertThat(fixture.meters.counter("belfry.gateway.gaps").count()).isZero();

    fixture.log.append(
        List.of(new Entry(partition, new byte[] {1, 'x', 0, 0, 0, 1, 0, 1, 'a', 0, 0, '1'})));
    alice.expect("gap");
  }

  @Test
  void disconnectClosesTheUsersConnectionsAndNoOthers() throws Exception {
    RawClient alice = fixture.connect("alice");
    RawClient bob = fixture.connect("bob");
    fixture.send("alice", 1);
    fixture.publisher.disconnect("alice");
    fixture.publish("{\"users\":[\"alice\",\"bob\"],\"data\":2}");

    assertThat(alice.data(1)).containsExactly("1");
    assertThat(alice.expect("bye").path("reason").asString()).isEqualTo("disconnected");
    assertThat(bob.data(1)).containsExactly("2");
  }

  @Test
  void aDrainSendsEveryoneElsewhereWithACursorAndWelcomesNobody() throws Exception {
    List<RawClient> clients =
        IntStream.range(0, 80).mapToObj(i -> fixture.connect("u" + i)).toList();

    long started = System.nanoTime();
    fixture.gateway.drain(Duration.ofMinutes(1));

    assertThat(Duration.ofNanos(System.nanoTime() - started))
        .as("the spread")
        .isGreaterThan(Duration.ofMillis(100));
    assertThat(fixture.gateway.ready()).isFalse();
    assertThat(fixture.gateway.connections()).isZero();
    for (RawClient client : clients) {
      assertThat(client.expect("bye").toString()).contains("elsewhere", "cursor");
    }
    assertThat(fixture.open().hello(fixture.token("late"), null).expect("bye").toString())
        .contains("draining");
  }

  private static List<Long> offsets(String text) {
    TimedCursor cursor = TimedCursor.parse(text, Partitions.hash("alice"));
    return List.of(cursor.userOffset(), cursor.sharedOffset());
  }

  private Void sendNumbers(int from, int to) throws Exception {
    for (int i = from; i < to; i++) {
      fixture.send("alice", i);
    }
    return null;
  }
}
