package io.belfry.monitor.metrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.table.LeaderState;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class GroupMetricsTest {
  private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
  private final GroupMetrics metrics = new GroupMetrics(meters);
  private final LeaderState state = LeaderState.of(List.of());

  @Test
  void seriesAreBoundedAndGoWithTheirGroupAndWithTheLeadership() {
    for (int i = 0; i < 2 * GroupMetrics.MAX_GROUPS; i++) {
      state
          .folders()
          .put(
              new GroupFolder(
                  GroupFolder.OWN, "g" + i, GroupFolder.Access.WATCHED, 0, null, false, null));
    }
    assertThat(groups()).hasSize(GroupMetrics.MAX_GROUPS + 1).contains(GroupMetrics.OTHER);

    state.folders().all().stream()
        .filter(folder -> !folder.group().equals("g999"))
        .forEach(folder -> state.folders().remove(folder.key()));
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInSameThread()
        .until(() -> groups().equals(List.of("g999")));

    metrics.clear();
    assertThat(meters.getMeters()).isEmpty();
  }

  private List<String> groups() {
    metrics.update(state, state.journal().drain().stream().flatMap(List::stream).toList());
    return meters.getMeters().stream()
        .map(meter -> meter.getId().getTag("group"))
        .distinct()
        .toList();
  }
}
