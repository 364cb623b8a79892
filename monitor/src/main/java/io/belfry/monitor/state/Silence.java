package io.belfry.monitor.state;

import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An operator's wish to hear of nothing new about a group or member for a time. */
public record Silence(String key, MemberRef who, Instant since, Instant until) implements Row {
  public Silence {
    Stream.of(key, who, since, until).forEach(Objects::requireNonNull);
  }

  public boolean active(Instant now) {
    return now.isBefore(until);
  }

  /** Says whom these silences cover at that time. */
  public static Predicate<MemberRef> covering(Collection<Silence> silences, Instant now) {
    Set<MemberRef> silenced =
        silences.stream()
            .filter(silence -> silence.active(now))
            .map(Silence::who)
            .collect(Collectors.toSet());
    return who -> !silenced.isEmpty() && who.enclosing().stream().anyMatch(silenced::contains);
  }
}
