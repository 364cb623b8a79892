package io.belfry.push.gateway;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.log.MessageLog.End;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.LogRecord;
import io.belfry.push.message.Names;
import io.belfry.push.token.Claims;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A session's topics, and the token that grants them. Owned by its event loop.
 *
 * <p>A topic that is asked for after hello waits until the shared track has reached the end that
 * the log had then. One offset serves all topics, so starting it in the middle of a replay would
 * hand the client a cursor from which that topic's past could be replayed.
 */
final class Subscriptions {
  private final Hub hub;
  private final Session session;
  private final Track track;
  private Claims claims;

  /** Each topic's starting point, which is empty until the log has answered. */
  private final Map<String, Optional<End>> waiting = new LinkedHashMap<>();

  Subscriptions(Hub hub, Session session, Track track, Claims claims) {
    this.hub = hub;
    this.session = session;
    this.track = track;
    this.claims = claims;
  }

  Claims claims() {
    return claims;
  }

  /** A topic named in hello, which goes on from the cursor. */
  void resume(String topic) {
    if (isNewAndAllowed(topic)) {
      start(topic);
    }
  }

  void subscribe(String topic) {
    if (isNewAndAllowed(topic)) {
      waiting.put(topic, Optional.empty());
      hub.subscribing().add(this);
      hub.after(
          hub.log().end(track.feed().partition()),
          end -> startAt(topic, end),
          failure -> startAt(topic, new End(track.epoch(), track.feed().next())));
    }
  }

  void unsubscribe(String topic) {
    drop(topic);
    session.send(Control.of("unsubscribed").with("topic", topic));
  }

  void refresh(Claims renewed) {
    claims = renewed;
    for (List<String> topics : List.of(track.names(), List.copyOf(waiting.keySet()))) {
      for (String topic : topics) {
        if (!topic.equals(LogRecord.EVERYONE) && !claims.grants(topic)) {
          drop(topic);
          refuse(topic, "the token no longer grants this topic");
        }
      }
    }
  }

  void startThoseDue() {
    if (waiting.isEmpty() || !track.live()) {
      return;
    }
    for (String topic : List.copyOf(waiting.keySet())) {
      if (waiting.getOrDefault(topic, Optional.empty()).filter(this::hasReached).isPresent()) {
        stopWaiting(topic);
        start(topic);
      }
    }
  }

  void close() {
    waiting.clear();
    hub.subscribing().remove(this);
  }

  private boolean hasReached(End end) {
    return end.epoch() != track.epoch() || track.position() >= end.offset();
  }

  private void startAt(String topic, End end) {
    waiting.replace(topic, Optional.of(end));
    startThoseDue();
  }

  private void start(String topic) {
    track.listen(topic);
    acknowledge(topic);
  }

  private void drop(String topic) {
    if (!topic.equals(LogRecord.EVERYONE)) {
      stopWaiting(topic);
      track.ignore(topic);
    }
  }

  private void stopWaiting(String topic) {
    if (waiting.remove(topic) != null && waiting.isEmpty()) {
      hub.subscribing().remove(this);
    }
  }

  /** Answers for a topic that is not. */
  private boolean isNewAndAllowed(String topic) {
    GatewayLimits limits = hub.limits();
    try {
      Names.checkTopic(topic, limits.nameBytes());
    } catch (BadMessageException e) {
      refuse(topic, String.valueOf(e.getMessage()));
      return false;
    }
    int count = track.names().size() - 1 + waiting.size(); // One of the names is everyone.
    if (!claims.grants(topic)) {
      refuse(topic, "the token does not grant this topic");
    } else if (track.names().contains(topic)) {
      acknowledge(topic);
    } else if (!waiting.containsKey(topic)) {
      if (count < limits.topics()) {
        return true;
      }
      refuse(topic, "this connection is at limits.topics (" + limits.topics() + ")");
    }
    return false;
  }

  private void acknowledge(String topic) {
    session.send(Control.of("subscribed").with("topic", topic));
  }

  private void refuse(String topic, String detail) {
    session.send(Control.of("refused").with("topic", topic).with("detail", detail));
  }
}
