package io.belfry.bench.chaos.check;

import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_INVENTED;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_LOST;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_OUT_OF_ORDER;
import static io.belfry.bench.chaos.check.Violation.Breach.MESSAGE_REPEATED;
import static io.belfry.bench.chaos.check.Violation.Breach.NEEDLESS_GAP;
import static java.util.stream.Collectors.groupingBy;

import io.belfry.bench.chaos.history.Event.Address;
import io.belfry.bench.chaos.history.Event.Arrived;
import io.belfry.bench.chaos.history.Event.Gap;
import io.belfry.bench.chaos.history.Event.LogLost;
import io.belfry.bench.chaos.history.Event.Published;
import io.belfry.bench.chaos.history.Event.Welcomed;
import io.belfry.bench.chaos.history.History;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Push's promises. Publishers overlap, so one message precedes another only if its 202 came before
 * the other was sent. One without a 202 may arrive at any time or never, but not twice.
 */
final class PushChecker {
  private final Rounds rounds;
  private final Map<Long, Published> published;
  private final List<Violation> violations = new ArrayList<>();
  private int lostBehindGaps;

  PushChecker(History history, Rounds rounds) {
    this.rounds = rounds;
    published = new TreeMap<>();
    history.all(Published.class).forEach(message -> published.put(message.number(), message));
    Map<String, Instant> starts = new TreeMap<>();
    history.all(Welcomed.class).forEach(one -> starts.putIfAbsent(one.client(), one.at()));
    var arrivals = history.all(Arrived.class).stream().collect(groupingBy(Arrived::client));
    var gapsByClient = history.all(Gap.class).stream().collect(groupingBy(Gap::client));
    List<LogLost> losses = history.all(LogLost.class);
    starts.forEach(
        (client, start) -> {
          List<Gap> gaps = gapsByClient.getOrDefault(client, List.of());
          checkGaps(gaps, losses);
          for (Address address : Address.values()) {
            List<Arrived> stream =
                arrivals.getOrDefault(client, List.of()).stream()
                    .filter(arrival -> arrival.address() == address)
                    .toList();
            checkStream(client + " " + address, start, stream, gaps);
          }
        });
  }

  List<Violation> violations() {
    return violations;
  }

  /** How many deliveries were not made, with a {@code gap} to say so. */
  int lostBehindGaps() {
    return lostBehindGaps;
  }

  /** No outage outlasts the replay window, so only a lost log is worth a gap: one, in its round. */
  private void checkGaps(List<Gap> gaps, List<LogLost> losses) {
    List<LogLost> unused = new ArrayList<>(losses);
    for (Gap gap : gaps) {
      unused.stream()
          .filter(loss -> loss.at().isBefore(gap.at()))
          .filter(loss -> rounds.at(loss.at()) == rounds.at(gap.at()))
          .findFirst()
          .ifPresentOrElse(unused::remove, () -> violations.add(Violation.of(NEEDLESS_GAP, gap)));
    }
  }

  private void checkStream(String name, Instant start, List<Arrived> stream, List<Gap> gaps) {
    Set<Long> seen = new HashSet<>();
    // When the stream first brought a message that was sent as late as the key.
    NavigableMap<Instant, Instant> progress = new TreeMap<>();
    for (Arrived arrival : stream) {
      Published message = published.get(arrival.number());
      if (message == null) {
        violations.add(Violation.of(MESSAGE_INVENTED, arrival));
      } else if (!seen.add(arrival.number())) {
        violations.add(Violation.of(MESSAGE_REPEATED, arrival));
      } else if (message.accepted() && progress.higherKey(message.answered()) != null) {
        violations.add(Violation.of(MESSAGE_OUT_OF_ORDER, arrival));
      } else if (progress.ceilingKey(message.at()) == null) {
        progress.put(message.at(), arrival.at());
      }
    }
    for (Published message : published.values()) {
      boolean owed =
          message.accepted()
              && message.at().isAfter(start)
              && message.answered().isBefore(rounds.horizon());
      if (owed && !seen.contains(message.number())) {
        // A gap before the message was sent, or after one that follows it, would be no warning.
        Map.Entry<Instant, Instant> next = progress.higherEntry(message.answered());
        Instant latest = next == null ? Instant.MAX : next.getValue();
        if (gaps.stream().anyMatch(gap -> History.within(gap.at(), message.at(), latest))) {
          lostBehindGaps++;
        } else {
          violations.add(Violation.of(MESSAGE_LOST, name, "never had", message));
        }
      }
    }
  }
}
