package io.belfry.monitor.state;

import io.belfry.monitor.notice.AlertKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The silences in force at one time, indexed, since every cycle asks about every incident. */
public final class ActiveSilences {
  private final Set<MemberRef> exact = new HashSet<>();
  private final Map<String, List<Silence>> byHost = new HashMap<>();
  private final List<Silence> others = new ArrayList<>();

  public ActiveSilences(Collection<Silence> silences, Instant now) {
    for (Silence silence : silences) {
      if (!silence.active(now)) {
        continue;
      }
      if (silence.exact()) {
        exact.add(silence.ref());
      } else if (silence.host() != null && !silence.host().contains("*")) {
        byHost.computeIfAbsent(silence.host(), host -> new ArrayList<>()).add(silence);
      } else {
        others.add(silence);
      }
    }
  }

  public boolean cover(MemberRef ref, @Nullable String host) {
    return namesExactly(ref) || matches(ref, host);
  }

  /** A group that Belfry cannot read is Belfry's own trouble, so its name must be written out. */
  public boolean cover(Incident incident) {
    MemberRef ref = incident.ref();
    return incident.alert().group() != null
        && (incident.kind() == AlertKind.GROUP_UNREADABLE
            ? namesExactly(ref)
            : cover(ref, incident.alert().facts().host()));
  }

  private boolean namesExactly(MemberRef ref) {
    return !exact.isEmpty() && ref.enclosing().stream().anyMatch(exact::contains);
  }

  private boolean matches(MemberRef ref, @Nullable String host) {
    return anyCovers(others, ref, host)
        || (host != null
            && !byHost.isEmpty()
            && anyCovers(byHost.getOrDefault(host.toLowerCase(Locale.ROOT), List.of()), ref, host));
  }

  private static boolean anyCovers(List<Silence> silences, MemberRef ref, @Nullable String host) {
    return !silences.isEmpty() && silences.stream().anyMatch(silence -> silence.covers(ref, host));
  }
}
