package io.belfry.push.gateway.delivery;

import static io.belfry.testkit.Child.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.push.gateway.GatewayFixture;
import io.belfry.push.gateway.GatewayFixture.Transport;
import io.belfry.push.gateway.cursor.Cursor;
import io.belfry.push.gateway.cursor.TimedCursor;
import io.belfry.push.message.Partitions;
import io.belfry.testkit.RawClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a client that was away or behind finds, after others' traffic or a disconnect. */
class ResumeTest {
  private static final String LARGE = '"' + "x".repeat(200_000) + '"';
  private static final String NEIGHBOUR =
      IntStream.range(0, 100)
          .mapToObj(i -> "user" + i)
          .filter(user -> Partitions.of(user, 4) == Partitions.of("alice", 4))
          .findFirst()
          .orElseThrow();

  private GatewayFixture fixture;

  @BeforeEach
  void start() throws IOException {
    fixture =
        new GatewayFixture(
            GatewayFixture.limits().replay(24 << 20).queued(64 << 20), Duration.ofMinutes(10));
  }

  @AfterEach
  void stop() {
    fixture.close();
  }

  @Test
  void aFloodGivesAGapToItsOwnClientsAndCostsNobodyElseAnything() throws Exception {
    String alice = leave(fixture.connect("alice"));
    String neighbour = leave(fixture.connect(NEIGHBOUR));
    String bob = leave(fixture.connect("bob"));
    fixture.publish("{\"users\":[\"alice\",\"" + NEIGHBOUR + "\"],\"data\":1}");
    fixture.sendToTopic("calm", 2);
    fixture.publish("{\"everyone\":true,\"data\":3}");
    flood();

    RawClient quiet = fixture.open().hello(fixture.token("alice", "*"), alice, "calm").welcomed();
    quiet.expect("subscribed");
    assertThat(quiet.data(3)).containsExactlyInAnyOrder("1", "2", "3");
    fixture.resume(NEIGHBOUR, neighbour).expect("gap");
    RawClient subscriber = fixture.open().hello(fixture.token("bob", "*"), bob, "busy").welcomed();
    subscriber.expect("subscribed");
    subscriber.expect("gap");
  }

  @Test
  void aSlowClientThatIsStillConnectedLosesNothingToOthersFloods() throws Exception {
    RawClient alice = fixture.connect("alice");
    for (int i = 0; i < 25; i++) {
      fixture.send("alice", LARGE);
    }
    flood();

    assertThat(alice.data(25)).hasSize(25);
    fixture.send("alice", 1);
    assertThat(alice.data(1)).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource
  void aResumeFromBeforeADisconnectGetsWhatCameBeforeItAndThenBye(Transport transport)
      throws Exception {
    String before = leave(fixture.open(transport).hello(fixture.token("alice"), null).welcomed());
    fixture.send("alice", 1);
    fixture.publisher.disconnect("alice");
    fixture.publish("[{\"user\":\"alice\",\"data\":2},{\"everyone\":true,\"data\":3}]");
    fixture.publisher.disconnect("alice");

    RawClient again = fixture.open(transport).hello(fixture.token("alice"), before).welcomed();
    assertThat(again.data(1)).containsExactly("1");
    assertDisconnected(again);
    // As an EventSource does, which knows nothing of bye.
    assertDisconnected(
        fixture.open(transport).hello(fixture.token("alice"), again.cursor()).welcomed());

    String afresh = leave(fixture.open(transport).hello(fixture.token("alice"), null).welcomed());
    RawClient later = fixture.open(transport).hello(fixture.token("alice"), afresh).welcomed();
    fixture.send("alice", 4);
    assertThat(later.data(1)).containsExactly("4");
  }

  @Test
  void aDisconnectHoldsAfterItsRecordHasBeenDropped() throws Exception {
    String before = leave(fixture.connect(NEIGHBOUR));
    fixture.publisher.disconnect(NEIGHBOUR);
    flood();

    RawClient again = fixture.resume(NEIGHBOUR, before);
    again.expect("gap");
    assertDisconnected(again);
  }

  @Test
  void aDisconnectEndsACursorThatCannotBeVerifiedAndIsDatedInTheFuture() throws Exception {
    fixture.send("alice", 1);
    fixture.publisher.disconnect("alice");
    long epoch = fixture.log.end(0).join().epoch();
    var cursor =
        new TimedCursor(
            1, 0, 5, 0, TimedCursor.MAX_STEP, Cursor.fingerprint("alice", epoch, epoch));

    assertDisconnected(
        fixture.open().hello(fixture.token("alice"), cursor.text(Partitions.hash("alice"))));
  }

  @ParameterizedTest
  @EnumSource
  void aDisconnectEndsACursorFromBeforeARestartButNoForeignOne(Transport transport)
      throws Exception {
    String before = leave(fixture.connect("alice"));
    String foreign = leave(fixture.connect("bob"));
    stop();
    start();
    fixture.publisher.disconnect("alice");

    assertDisconnected(fixture.open(transport).hello(fixture.token("alice"), before));
    RawClient other = fixture.resume("alice", foreign);
    other.expect("gap");
    fixture.send("alice", 1);
    assertThat(other.data(1)).containsExactly("1");
  }

  @Test
  void cursorsAreOfVersion1OnlyWhileAnOlderGatewayRunsAndBothVersionsResume() throws Exception {
    RawClient alice = fixture.connect("alice");
    String timed = alice.cursor();
    fixture.olderGateways = true;
    await()
        .atMost(PATIENCE)
        .until(() -> alice.nextText() != null && alice.cursor().charAt(0) == '1');
    fixture.send("alice", 1);
    alice.data(1);
    String old = alice.cursor();
    fixture.olderGateways = false;
    fixture.send("alice", 2);

    long epoch = fixture.log.end(0).join().epoch();
    assertThat(Cursor.parse(old, Cursor.fingerprint("alice", epoch, epoch)))
        .isEqualTo(new Cursor(1, 0));
    assertThat(fixture.resume("alice", old).data(1)).containsExactly("2");
    assertThat(fixture.resume("alice", timed).data(2)).containsExactly("1", "2");
    fixture.publisher.disconnect("alice");
    RawClient ended = fixture.resume("alice", old);
    assertThat(ended.data(1)).containsExactly("2");
    assertDisconnected(ended);
  }

  private void flood() throws Exception {
    for (int i = 0; i < 150; i++) {
      fixture.sendToTopic("busy", LARGE);
      fixture.send(NEIGHBOUR, LARGE);
    }
  }

  private static String leave(RawClient client) {
    client.close();
    return client.cursor();
  }

  private static void assertDisconnected(RawClient client) {
    assertThat(client.expect("bye").toString()).contains(List.of("disconnected", "never"));
    assertThat(client.rest()).isEmpty();
  }
}
