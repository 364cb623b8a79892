package io.belfry.monitor.admin;

import static java.util.Objects.requireNonNull;

import io.belfry.monitor.state.AckToken;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.LeaderRequest.AckTerms;
import io.belfry.monitor.state.LeaderRequest.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/** Acknowledges incidents from any process. Safe for several threads; calls block. */
public record AckService(AdminService admin) {
  public static final Duration DEFAULT_LENGTH = Duration.ofHours(4);

  /** Keeps a request well under ZooKeeper's 1 MB. */
  private static final int IDS_PER_REQUEST = 20_000;

  /** Requests pile up only while no monitor runs. */
  private static final int MOST_WAITING = 200;

  /** Forged links cause one read of ZooKeeper in this time, however many they are. */
  private static final Duration KEYS_FRESH_FOR = Duration.ofSeconds(1);

  /**
   * The outcome of {@link #acknowledge}.
   *
   * @param done false if no leader has acted yet; the next one will
   */
  public record Acknowledged(int acknowledged, Instant until, boolean done) {}

  /** The outcome of {@link #withdraw}. */
  public record Withdrawn(int ended, boolean done) {}

  /** Takes the selected incidents that are open now. */
  public Acknowledged acknowledge(Predicate<Incident> selected, AckTerms terms)
      throws KeeperException, InterruptedException {
    List<String> ids = openIds(selected);
    Instant until = Instant.now().plus(terms.length());
    if (ids.isEmpty() || !ask(Action.ACK, ids, terms)) {
      return new Acknowledged(ids.size(), until, ids.isEmpty());
    }
    // The leader's time, so that the reply and the status agree.
    Set<String> taken = Set.copyOf(ids);
    Instant stored =
        admin.lastRead().all(Incident.class).stream()
            .filter(incident -> incident.acknowledged() && taken.contains(incident.key()))
            .map(incident -> requireNonNull(incident.ack()).until())
            .findAny()
            .orElse(until);
    return new Acknowledged(ids.size(), stored, true);
  }

  public Withdrawn withdraw(Predicate<Incident> selected)
      throws KeeperException, InterruptedException {
    List<String> ids = openIds(selected.and(Incident::acknowledged));
    return new Withdrawn(ids.size(), ids.isEmpty() || ask(Action.END_ACK, ids, null));
  }

  /** Empty unless one of the leader's channels signed it. It may have expired. */
  public Optional<AckToken> verify(String token) throws KeeperException, InterruptedException {
    StateSnapshot last = admin.lastRead();
    Optional<AckToken> verified = verify(token, last);
    boolean fresh =
        last.at() != null
            && Duration.between(last.at(), Instant.now()).abs().compareTo(KEYS_FRESH_FOR) < 0;
    return verified.isPresent() || fresh ? verified : verify(token, admin.read());
  }

  private static Optional<AckToken> verify(String token, StateSnapshot stored) {
    return stored.all(ChannelState.class).stream()
        .map(ChannelState::linkKey)
        .filter(Objects::nonNull)
        .flatMap(key -> AckToken.verify(token, key).stream())
        .findAny();
  }

  /** The selected incidents that are open now, oldest first. */
  public List<Incident> open(Predicate<Incident> selected)
      throws KeeperException, InterruptedException {
    return admin.read().all(Incident.class).stream()
        .filter(incident -> incident.phase() == Incident.Phase.OPEN)
        .filter(selected)
        .sorted(Comparator.comparing(Incident::number))
        .toList();
  }

  private List<String> openIds(Predicate<Incident> selected)
      throws KeeperException, InterruptedException {
    List<String> ids = open(selected).stream().map(Incident::key).toList();
    admin.lastRead().requireUpgradedMonitors();
    return ids;
  }

  private boolean ask(Action action, List<String> ids, @Nullable AckTerms terms)
      throws KeeperException, InterruptedException {
    if (admin.lastRead().all(LeaderRequest.class).size() >= MOST_WAITING) {
      throw new KeeperException.ThrottledOpException();
    }
    List<LeaderRequest> requests = new ArrayList<>();
    for (int from = 0; from < ids.size(); from += IDS_PER_REQUEST) {
      List<String> some = ids.subList(from, Math.min(ids.size(), from + IDS_PER_REQUEST));
      var request = new LeaderRequest(UUID.randomUUID().toString(), action, some, terms);
      admin.post(request);
      requests.add(request);
    }
    return admin.awaitLeader(requests);
  }
}
