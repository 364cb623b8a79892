package io.belfry.monitor.decide.outbox;

import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.incident.Incidents;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.state.AckToken;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.table.Journal;
import java.time.Instant;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Makes the link by which the readers of a notice acknowledge it. */
public final class AckLinks {
  private final Journal journal;
  private final Incidents incidents;
  private final @Nullable String consoleUrl;
  private final RandomGenerator random;

  public AckLinks(Journal journal, Incidents incidents, Policy policy, RandomGenerator random) {
    this.journal = journal;
    this.incidents = incidents;
    this.random = random;
    consoleUrl = policy.consoleUrl();
  }

  /** Long before its first notice, so that every process has read the key by then. */
  ChannelState withKey(NamedChannel channel, ChannelState state) {
    return state.linkKey() == null && channel.channel().takesAcks()
        ? state.withLinkKey(HashedKeys.random(random) + HashedKeys.random(random))
        : state;
  }

  /** Records in the notice's open incidents that its link serves them. Null if it has none. */
  @Nullable String issue(ChannelState channel, List<Alert> alerts, Instant now) {
    String key = channel.linkKey();
    List<Incident> open =
        alerts.stream()
            .filter(alert -> alert.ack() == null)
            .flatMap(alert -> incidents.get(alert.id()).stream())
            .filter(Incident::unresolved)
            .toList();
    if (key == null || consoleUrl == null || open.isEmpty()) {
      return null;
    }
    String notice = AckToken.nextNotice(channel);
    for (Incident incident : open) {
      incidents.update(incident.inNotice(notice));
      journal.checkpoint();
    }
    long last = open.stream().mapToLong(Incident::number).max().orElseThrow();
    var token = new AckToken(notice, last, now.plus(AckToken.LIFETIME));
    return consoleUrl.replaceFirst("/+$", "") + "/ack/" + token.sign(key);
  }
}
