package io.belfry.monitor.notice;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Several members of one host that died together.
 *
 * @param incidents their open deaths, also those that an earlier notice brought: sessions and
 *     heartbeats run out one by one
 */
public record HostLoss(String host, Set<String> incidents) {
  private static final int FEWEST_DEATHS = 3;

  /** Longer than the usual time-outs of members, which is how far such deaths lie apart. */
  private static final Duration WINDOW = Duration.ofMinutes(2);

  /** The losses that these alerts are news of, the largest first. */
  public static List<HostLoss> find(List<Alert> alerts, Collection<Alert> openDeaths) {
    Map<String, List<Alert>> open = byHost(openDeaths);
    List<HostLoss> losses = new ArrayList<>();
    byHost(alerts)
        .forEach(
            (host, news) -> {
              Instant latest =
                  news.stream().map(Alert::since).max(Comparator.naturalOrder()).orElseThrow();
              Set<String> together =
                  open.getOrDefault(host, List.of()).stream()
                      .filter(
                          death ->
                              Duration.between(death.since(), latest).abs().compareTo(WINDOW) <= 0)
                      .map(Alert::id)
                      .collect(toSet());
              if (together.size() >= FEWEST_DEATHS) {
                losses.add(new HostLoss(host, Set.copyOf(together)));
              }
            });
    losses.sort(
        Comparator.comparingInt((HostLoss loss) -> -loss.incidents.size())
            .thenComparing(HostLoss::host));
    return losses;
  }

  private static Map<String, List<Alert>> byHost(Collection<Alert> alerts) {
    return alerts.stream()
        .filter(
            alert ->
                alert.kind() == AlertKind.MEMBER_DOWN
                    && !alert.resolved()
                    && !alert.reminder()
                    && alert.facts().host() != null)
        .collect(groupingBy(alert -> Objects.requireNonNull(alert.facts().host())));
  }
}
