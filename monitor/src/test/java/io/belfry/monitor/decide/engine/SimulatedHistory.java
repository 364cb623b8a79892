package io.belfry.monitor.decide.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.monitor.decide.history.HistoryBatch;
import io.belfry.monitor.decide.history.HistoryRecorder;
import io.belfry.monitor.state.history.HistoryEntry;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The database of a {@link SimulatedLeader}. While it is up, a batch takes one cycle. */
final class SimulatedHistory {
  boolean up = true;
  int orphanClosings;

  private final Map<String, HistoryEntry> rows = new LinkedHashMap<>();
  private @Nullable HistoryRecorder sender;
  private @Nullable HistoryBatch sent;
  private long version;

  Optional<HistoryBatch> next(HistoryRecorder recorder, Instant now) {
    if (sent != null && up) {
      sent.entries().forEach(entry -> rows.put(entry.id(), entry));
      orphanClosings += sent.openFrom() > 0 ? 1 : 0;
      // A new leader never learns that its predecessor's batch arrived.
      if (recorder.equals(sender)) {
        recorder.written();
      }
      sent = null;
    }
    sender = recorder;
    return recorder.nextBatch(now);
  }

  void send(HistoryBatch batch) {
    assertThat(batch.version()).isGreaterThan(version);
    version = batch.version();
    sent = batch;
  }

  List<HistoryEntry> entries() {
    return List.copyOf(rows.values());
  }

  /** Each such as "member-down a recovered". */
  List<String> story() {
    return entries().stream()
        .map(
            e -> e.kind() + " " + e.member() + (e.resolution() == null ? "" : " " + e.resolution()))
        .toList();
  }
}
