package io.belfry.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.store.format.RecordType;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A leader finds records that a later release wrote. */
class LaterReleaseTest extends MonitorTestBase {
  @Test
  void anIncidentKeepsItsUnknownFieldsThroughSeveralRewrites() throws Exception {
    String path = storedDeath();
    write(path, read(path).replace("\"facts\":{", "\"ack\":1,\"facts\":{\"output\":\"oops\","));
    fixture.monitor("m");
    fixture.spiders("a");

    MonitorFixture.until(() -> read(path).contains("SETTLED"));
    assertThat(read(path)).contains("\"ack\":1", "\"output\":\"oops\"");
  }

  @Test
  void aSilenceKeepsItsUnknownFieldsWhenTheLeaderCorrectsItsTime() throws Exception {
    fixture.monitor("m");
    String path = RecordType.SILENCES.path("s");
    write(
        path,
        """
        {"version":1,"record":{"key":"s","who":{"group":"spiders","host":"box"},"by":"ops",
        "since":"2999-01-01T00:00:00Z","until":"2999-01-01T01:00:00Z"}}""");
    MonitorFixture.until(() -> !read(path).contains("2999-"));
    fixture.admin().silence(new MemberRef("jobs", null), Duration.ofMinutes(1));

    assertThat(read(path)).contains("\"host\":\"box\"", "\"by\":\"ops\"");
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
  @CsvSource({"member-down, job-failed", "\"version\":1, \"version\":2"})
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
