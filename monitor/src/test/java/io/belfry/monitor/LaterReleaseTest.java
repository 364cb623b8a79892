package io.belfry.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.monitor.admin.AckService;
import io.belfry.monitor.admin.SilenceService;
import io.belfry.monitor.state.LeaderRequest.AckTerms;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.store.format.RecordType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A leader finds records that a later release wrote. */
class LaterReleaseTest extends MonitorTestBase {
  @Test
  void anIncidentKeepsItsUnknownFieldsThroughSeveralRewrites() throws Exception {
    String path = storedDeath();
    write(path, read(path).replace("\"facts\":{", "\"new\":1,\"facts\":{\"output\":\"oops\","));
    fixture.monitor("m");
    fixture.spiders("a");

    MonitorFixture.until(() -> read(path).contains("SETTLED"));
    assertThat(read(path)).contains("\"new\":1", "\"output\":\"oops\"");
  }

  @Test
  void aSilenceKeepsItsUnknownFieldsWhenTheLeaderCorrectsItsTime() throws Exception {
    fixture.monitor("m");
    String path = RecordType.SILENCES.path("s");
    write(
        path,
        """
        {"version":1,"record":{"key":"s","who":{"group":"spiders","host":"box"},"ticket":"ops",
        "since":"2999-01-01T00:00:00Z","until":"2999-01-01T01:00:00Z"}}""");
    MonitorFixture.until(() -> !read(path).contains("2999-"));
    fixture.silence(new MemberRef("jobs", null), Duration.ofMinutes(1));

    assertThat(read(path)).contains("\"host\":\"box\"", "\"ticket\":\"ops\"");
  }

  @Test
  void aRequestWithAnUnknownActionStaysAndStopsNothing() throws Exception {
    fixture.monitor("m");
    String path = RecordType.REQUESTS.path("r");
    String request = "{\"version\":1,\"record\":{\"key\":\"r\",\"action\":\"NEW\",\"targets\":[]}}";
    write(path, request);

    assertThat(fixture.allAlerts()).isEmpty();
    assertThat(read(path)).isEqualTo(request);
  }

  @ParameterizedTest
  @CsvSource({"member-down, later-kind", "\"version\":1, \"version\":2"})
  void aRecordThatItCannotReadStaysAndOnCallIsAlerted(String old, String later) throws Exception {
    String path = storedDeath();
    String data = read(path).replace(old, later);
    write(path, data);
    fixture.zooKeeperAfter = Duration.ZERO;
    fixture.startMonitor("m", fixture.zookeeper.hosts());

    assertThat(hook.awaitAlert("firing zookeeper-unreachable /m").json().path("summary").asString())
        .contains("later release");
    assertThat(read(path)).isEqualTo(data);
  }

  @Test
  void whatAMonitorOfTheFirstReleaseWouldMisreadIsRefusedWhileOneRuns() throws Exception {
    storedDeath();
    write(
        RecordType.CANDIDATES.path("old-0000000099"),
        "{\"version\":1,\"record\":{\"name\":\"old\"}}");
    SilenceService silences = fixture.admin().silences();
    Instant now = Instant.now();
    Instant later = now.plusSeconds(600);
    var group = new MemberRef("spiders", null);

    for (ThrowingCallable refused :
        List.<ThrowingCallable>of(
            () ->
                new AckService(fixture.admin())
                    .acknowledge(any -> true, new AckTerms(null, null, Duration.ofHours(1))),
            () -> silences.set(new Silence("a", new MemberRef("spiders", "*"), now, later)),
            () -> silences.set(new Silence("b", group, now, later, "box", null, null, null)),
            () ->
                silences.set(
                    new Silence("c", group, now, later, null, null, null, now.plusSeconds(60))))) {
      assertThatThrownBy(refused).hasMessageContaining("Upgrade the monitors old");
    }
    assertThat(silences.set(new Silence("d", group, now, later, null, "ops", "deploy", null)))
        .isPresent();
  }

  /** Returns the path of an open incident, with no monitor running. */
  private String storedDeath() throws Exception {
    Monitor first = fixture.monitor("m");
    fixture.spiders("a");
    fixture.delete("/ispider/a");
    String id = hook.awaitAlert(A_DOWN).id();
    first.close();
    return RecordType.INCIDENTS.path(id);
  }

  private String read(String path) throws Exception {
    return new String(fixture.plain.getData().forPath(path), UTF_8);
  }

  private void write(String path, String data) throws Exception {
    fixture.plain.create().orSetData().forPath(path, data.getBytes(UTF_8));
  }
}
