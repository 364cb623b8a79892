package io.belfry.monitor.state;

import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Suppresses new alerts about a group or member for a time. */
public record Silence(String key, MemberRef ref, Instant since, Instant until) implements Row {
  public Silence {
    Stream.of(key, ref, since, until).forEach(Objects::requireNonNull);
  }

  public boolean active(Instant now) {
    return now.isBefore(until);
  }

  /** Tests whether one of the silences covers a member at that time. */
  public static Predicate<MemberRef> covering(Collection<Silence> silences, Instant now) {
    Set<MemberRef> silenced =
        silences.stream()
            .filter(silence -> silence.active(now))
            .map(Silence::ref)
            .collect(Collectors.toSet());
    return ref -> !silenced.isEmpty() && ref.enclosing().stream().anyMatch(silenced::contains);
  }
}
