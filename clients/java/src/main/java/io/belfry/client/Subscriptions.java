package io.belfry.client;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The topics that the application wants. A refused topic is tried once more with a new token,
 * because it may have been granted after the old token was made. The session's executor owns it.
 */
final class Subscriptions {
  /** What the session must do about a refused topic. */
  enum Action {
    IGNORE,
    /** Send a new token on this connection, and subscribe again. */
    RENEW,
    /** The topic must resume from the cursor, and only a hello can ask for that. */
    RECONNECT,
    GIVE_UP
  }

  private enum State {
    /** Named in hello, or confirmed by the gateway. */
    ACTIVE,
    /** Asked for after hello, and not confirmed yet. */
    SUBSCRIBING,
    AWAITING_TOKEN
  }

  private final Map<String, State> topics = new LinkedHashMap<>();

  /** Topics that have had their new token. The next refusal is final. */
  private final Set<String> retried = new HashSet<>();

  /** Topics that were left out of hello, and have no answer yet. They do not resume. */
  private final Set<String> omitted = new HashSet<>();

  private boolean shortHello;
  private boolean gapPending;

  Subscriptions(Collection<String> initial) {
    initial.forEach(this::add);
  }

  boolean contains(String topic) {
    return topics.containsKey(topic);
  }

  boolean add(String topic) {
    return topics.putIfAbsent(topic, State.SUBSCRIBING) == null;
  }

  boolean remove(String topic) {
    return confirm(topic) && topics.remove(topic) != null;
  }

  /** Records that the topic has started, and returns whether it is still wanted. */
  boolean confirm(String topic) {
    retried.remove(topic);
    omitted.remove(topic);
    return topics.replace(topic, State.ACTIVE) != null;
  }

  /**
   * Starts a connection, and returns the topics for its hello. A topic that was added during the
   * outage is one of them, so it is replayed from the cursor.
   */
  Set<String> startConnection() {
    topics.replaceAll((topic, state) -> shortHello ? State.SUBSCRIBING : State.ACTIVE);
    omitted.clear();
    if (shortHello) {
      gapPending |= omitted.addAll(topics.keySet());
    }
    return shortHello ? Set.of() : topics.keySet();
  }

  Set<String> omittedFromHello() {
    return omitted;
  }

  /**
   * Topics that were added one by one may not fit in one frame. Leaves them out of hello until
   * {@link #restoreHello}, and returns whether that shortens it.
   */
  boolean shortenHello() {
    if (shortHello || topics.isEmpty()) {
      return false;
    }
    shortHello = true;
    return true;
  }

  void restoreHello() {
    shortHello = false;
  }

  /**
   * Returns true once after a short hello, when all its topics have an answer. If the application
   * reloaded its state any earlier, a topic that starts later could lose a message.
   */
  boolean takePendingGap() {
    boolean due = gapPending && omitted.isEmpty();
    gapPending &= !due;
    return due;
  }

  Action onRefused(String topic, boolean tokenRenewable) {
    if (!contains(topic)) {
      return Action.IGNORE;
    }
    if (!tokenRenewable || retried.contains(topic)) {
      remove(topic);
      return Action.GIVE_UP;
    }
    if (topics.get(topic) == State.ACTIVE) {
      retried.addAll(topics.keySet());
      return Action.RECONNECT;
    }
    topics.put(topic, State.AWAITING_TOKEN);
    return Action.RENEW;
  }

  List<String> awaitingToken() {
    return topics.keySet().stream().filter(t -> topics.get(t) == State.AWAITING_TOKEN).toList();
  }

  /** Records that the topic has had its new token, and returns whether it still waited for one. */
  boolean retry(String topic) {
    return topics.replace(topic, State.AWAITING_TOKEN, State.SUBSCRIBING) && retried.add(topic);
  }
}
