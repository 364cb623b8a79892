package io.belfry.client;

import java.lang.System.Logger.Level;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The cursor, the topics and the recent ids, which outlive a connection. It calls the listener. The
 * session's executor owns it, but any thread may read the cursor and close it.
 */
final class ReceiveState {
  final Subscriptions topics;

  private final Listener listener;
  private final RecentIds recent = new RecentIds(System::nanoTime);
  private volatile @Nullable String cursor;
  private volatile boolean closed;

  ReceiveState(Listener listener, Collection<String> topics, @Nullable String cursor) {
    this.listener = listener;
    this.topics = new Subscriptions(topics);
    this.cursor = cursor;
  }

  @Nullable String cursor() {
    return cursor;
  }

  /** Gives the listener what the frame holds for it, and then moves the cursor. */
  void accept(FrameType type, Json.Fields frame) {
    switch (type) {
      case MESSAGES ->
          Json.elements(frame.required("messages")).forEach(json -> deliver(Message.parse(json)));
      case GAP -> callListener(Listener::onGap);
      case SUBSCRIBED -> {
        String topic = frame.required("topic");
        if (topics.confirm(topic)) {
          callListener(app -> app.onSubscribed(topic));
        }
      }
      case WELCOME, PING, UNSUBSCRIBED, REFUSED, BYE, UNKNOWN -> {}
    }
    String next = frame.optional("cursor");
    if (next != null) {
      reportPendingGap();
      // Last, so that a saved cursor never passes a message that the listener has not had.
      cursor = closed ? cursor : next;
    }
  }

  void reportPendingGap() {
    if (topics.takePendingGap()) {
      callListener(Listener::onGap);
    }
  }

  private void deliver(Message message) {
    boolean wanted = message.topic() == null || topics.contains(message.topic());
    if (wanted && recent.isNew(message)) {
      callListener(app -> app.onMessage(message));
    }
  }

  void callListener(Consumer<Listener> call) {
    try {
      if (!closed) {
        call.accept(listener);
      }
    } catch (Throwable e) {
      // Errors too: one failed assertion must not lose the rest of the frame's messages.
      ClientLog.LOG.log(Level.ERROR, "The Belfry listener threw; going on with the next event", e);
    }
  }

  /** From now on the listener is not called, and the cursor does not move. */
  void close() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }
}
