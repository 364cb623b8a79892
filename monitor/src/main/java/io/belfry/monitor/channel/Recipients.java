package io.belfry.monitor.channel;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.belfry.monitor.channel.ChannelFailure.Verdict;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Notice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The recipients of one channel. While a notice is being retried for some of them, it remembers
 * which alerts the others have, so that they get only what is new. That state has its own lock, and
 * is not stored: after a restart, alerts are repeated rather than left out.
 */
public final class Recipients {

  /** Sends one notice to several recipients, and returns the failure of each who did not get it. */
  public interface Sender {
    Map<String, ChannelFailure> send(Notice notice, List<String> to) throws ChannelFailure;
  }

  private record AlertKey(
      String incident, boolean resolved, boolean reminder, @Nullable String ack) {
    static AlertKey of(Alert alert) {
      return new AlertKey(
          alert.id(),
          alert.resolved(),
          alert.reminder(),
          alert.ack() == null ? null : alert.ack().id());
    }
  }

  private final List<String> all;
  private final UnaryOperator<String> displayName;
  private final Map<String, Set<AlertKey>> received = new HashMap<>();

  /** A failure names each recipient by {@code displayName}. */
  public Recipients(List<String> all, UnaryOperator<String> displayName) {
    this.all = all.stream().distinct().toList();
    this.displayName = displayName;
  }

  public void send(Notice notice, Sender sender) throws ChannelFailure {
    if (notice.alerts().get(0).kind() == AlertKind.TEST) {
      // A test may come between two attempts at a real notice, and must not change its state.
      send(notice, sender, new HashMap<>());
      return;
    }
    synchronized (received) {
      send(notice, sender, received);
    }
  }

  private void send(Notice notice, Sender sender, Map<String, Set<AlertKey>> delivered)
      throws ChannelFailure {
    Map<String, ChannelFailure> failures = new LinkedHashMap<>();
    boolean reachedSome = false;
    for (var group : groupByMissingAlerts(notice, delivered).entrySet()) {
      failures.putAll(sender.send(notice.withAlerts(group.getKey()), group.getValue()));
      for (String to : group.getValue()) {
        if (!failures.containsKey(to)) {
          delivered.put(to, keys(notice));
          reachedSome = true;
        }
      }
    }
    Optional<Duration> wait =
        failures.values().stream()
            .filter(failure -> failure.verdict() == Verdict.RETRY)
            .map(ChannelFailure::retryAfter)
            .min(Comparator.naturalOrder());
    if (wait.isPresent()) {
      throw reachedSome
          ? ChannelFailure.retryForRest(describe(failures), wait.get())
          : ChannelFailure.retryAfter(describe(failures), wait.get());
    }
    if (failures.size() == all.size()) {
      throw ChannelFailure.permanent(describe(failures));
    }
    delivered.clear();
    if (!failures.isEmpty()) {
      throw ChannelFailure.partial(describe(failures));
    }
  }

  private Map<List<Alert>, List<String>> groupByMissingAlerts(
      Notice notice, Map<String, Set<AlertKey>> delivered) {
    Map<List<Alert>, List<String>> missing = new LinkedHashMap<>();
    for (String to : all) {
      Set<AlertKey> alreadyHas = delivered.getOrDefault(to, Set.of());
      List<Alert> lacks =
          notice.alerts().stream()
              .filter(alert -> !alreadyHas.contains(AlertKey.of(alert)))
              .toList();
      if (!lacks.isEmpty()) {
        missing.computeIfAbsent(lacks, unused -> new ArrayList<>()).add(to);
      }
    }
    return missing;
  }

  private static Set<AlertKey> keys(Notice notice) {
    return notice.alerts().stream().map(AlertKey::of).collect(toSet());
  }

  private String describe(Map<String, ChannelFailure> failures) {
    List<String> reasons =
        failures.values().stream().map(ChannelFailure::reason).distinct().toList();
    if (failures.size() == all.size() && reasons.size() == 1) {
      return reasons.get(0);
    }
    return failures.entrySet().stream()
        .map(
            failure ->
                "for " + displayName.apply(failure.getKey()) + ": " + failure.getValue().reason())
        .collect(joining("; "));
  }
}
