package io.belfry.monitor.admin;

import static io.belfry.monitor.notice.AlertKind.GATEWAY_UNREACHABLE;
import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;
import static io.belfry.monitor.notice.AlertKind.MEMBER_PROBLEM;
import static io.belfry.monitor.notice.AlertKind.MEMBER_STALLED;

import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The state of a live member, as status and the metrics name it, and when it entered that. */
public record MemberState(String label, Instant since) {
  /** The kinds that give a live member a state, the most serious first. */
  private static final List<Map.Entry<AlertKind, String>> STATES =
      List.of(
          Map.entry(MEMBER_FLAPPING, "flapping"),
          Map.entry(GATEWAY_UNREACHABLE, "unreachable"),
          Map.entry(MEMBER_STALLED, "stalled"),
          Map.entry(MEMBER_PROBLEM, "problem"));

  /** Every label, and {@code down} for a member with an unresolved death. */
  public static final List<String> LABELS =
      Stream.concat(Stream.of("up", "down", "persistent"), STATES.stream().map(Map.Entry::getValue))
          .toList();

  public static MemberState of(MemberInstance instance, Map<MemberRef, List<Incident>> unresolved) {
    // The crash loop of a member with the default name is under the name that all its runs share.
    List<Incident> incidents =
        Stream.of(instance.ref(), instance.stableRef())
            .distinct()
            .flatMap(ref -> unresolved.getOrDefault(ref, List.of()).stream())
            .toList();
    for (Map.Entry<AlertKind, String> state : STATES) {
      for (Incident incident : incidents) {
        if (incident.kind() == state.getKey() && incident.subject().startsWith(instance.key())) {
          return new MemberState(state.getValue(), incident.alert().since());
        }
      }
    }
    MemberNode node = instance.latest();
    return new MemberState(
        node.persistent() ? "persistent" : "up",
        node.zxid() == 0 ? instance.changed() : node.created());
  }
}
