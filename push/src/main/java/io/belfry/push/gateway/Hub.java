package io.belfry.push.gateway;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.token.Tokens;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Everything that one event loop owns, and the order of its work. A <i>turn</i> reads the feeds
 * that have news, writes once to each session that got any, then gives some replays a page. A
 * <i>tick</i> looks after deadlines, so that no connection needs a timer. Only {@link #advanceSoon}
 * may be called from another thread.
 */
final class Hub {
  static final long TICK_MILLIS = 100;

  private static final int REPLAYS_PER_TURN = 64;
  private static final int FLUSH_GROUP = 16;

  private final Shared shared;
  private final Executor loop;
  private final Control welcome;
  private final Lobby lobby;
  private final Backlog backlog;
  private final ByteBuf scratch = Unpooled.directBuffer(2 * Wire.FRAME_BYTES);

  private final AtomicBoolean turnDue = new AtomicBoolean();
  private final Queue<Feed> dueFeeds = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Feed> feeds = new HashMap<>();
  private final Roll roll = new Roll();
  private final List<Session> toFlush = new ArrayList<>();
  private final Set<Session> behind = new LinkedHashSet<>();
  private final Set<Session> unanchored = new LinkedHashSet<>();
  private final Set<Subscriptions> subscribing = new LinkedHashSet<>();
  private final Set<Session> awaitingFeeds = new LinkedHashSet<>();
  private byte[] cursorSpace = new byte[0];
  private long wallStep;

  /** Memory budgets are split evenly among that many hubs. */
  Hub(Shared shared, Executor loop, int hubs) {
    this.shared = shared;
    this.loop = loop;
    welcome = Control.of("welcome").with("gateway", shared.settings().name());
    lobby = new Lobby(this, Runtime.getRuntime().maxMemory() / 8 / hubs);
    backlog = new Backlog(this, shared.settings().limits().queuedTotalBytes() / hubs);
    prepareCursors(shared.wallClock().millis());
  }

  static long monotonicMillis() {
    return System.nanoTime() / 1_000_000;
  }

  void advanceSoon(Feed feed) {
    dueFeeds.add(feed);
    turnSoon();
  }

  private void turnSoon() {
    if (turnDue.compareAndSet(false, true)) {
      loop.execute(this::turn);
    }
  }

  private void turn() {
    turnDue.set(false);
    boolean sharedAdvanced = false;
    // Counted first: a busy feed comes straight back, and must not keep the turn from ending.
    for (int left = dueFeeds.size(); left > 0; left--) {
      Feed feed = dueFeeds.remove();
      feed.advance();
      sharedAdvanced |= feed.partition() == log().sharedPartition();
    }
    flush();
    if (!awaitingFeeds.isEmpty()) {
      List.copyOf(awaitingFeeds).forEach(Session::anchorIfFeedsAgree);
    }
    if (sharedAdvanced && !subscribing.isEmpty()) {
      List.copyOf(subscribing).forEach(Subscriptions::startThoseDue);
    }
    replay();
  }

  /**
   * Each write pushes the next session out of the processor's cache. Looking at a few in a row
   * first lets it fetch them all at once, instead of waiting for each.
   */
  private void flush() {
    for (int from = 0; from < toFlush.size(); from += FLUSH_GROUP) {
      int to = Math.min(from + FLUSH_GROUP, toFlush.size());
      for (int i = from; i < to; i++) {
        toFlush.get(i).postponeIfBlocked();
      }
      for (int i = from; i < to; i++) {
        toFlush.get(i).flush();
      }
    }
    toFlush.clear();
  }

  private void replay() {
    for (int left = Math.min(behind.size(), REPLAYS_PER_TURN); left > 0; left--) {
      if (!backlog.hasRoom()) {
        return; // The next tick tries again.
      }
      Session first = behind.iterator().next();
      behind.remove(first);
      first.catchUp();
    }
    if (!behind.isEmpty()) {
      turnSoon();
    }
  }

  void tick() {
    long now = now();
    long wallMillis = shared.wallClock().millis();
    prepareCursors(wallMillis);
    lobby.sweep(now);
    backlog.sweep(now);
    roll.tick(now, wallMillis);
    List.copyOf(unanchored).forEach(Session::anchor);
    if (!behind.isEmpty()) {
      turnSoon();
    }
  }

  /** Once a tick, so that a frame need not ask the clock or the directory. */
  private void prepareCursors(long wallMillis) {
    wallStep = AppendTimes.step(wallMillis);
    int length = shared.olderGateways().getAsBoolean() ? Cursor.LENGTH : TimedCursor.LENGTH;
    if (cursorSpace.length != length) {
      cursorSpace = new byte[length];
    }
  }

  /**
   * Closes every connection, after a task has stopped halfway. They get no bye, because its cursor
   * might pass a message that was never written. Each client resumes from the one that it has.
   */
  void abortConnections() {
    roll.abortAll();
    turnSoon();
  }

  /** Goes on, on this loop, when the work is done: at once if it already is. */
  <T> void after(CompletableFuture<T> work, Consumer<T> then, Consumer<Throwable> otherwise) {
    if (work.isDone() && !work.isCompletedExceptionally()) {
      then.accept(work.join());
      return;
    }
    work.whenComplete(
        (result, failure) ->
            loop.execute(
                () -> {
                  if (failure == null) {
                    then.accept(result);
                  } else {
                    otherwise.accept(failure);
                  }
                }));
  }

  Feed hold(int partition) {
    Feed feed = feeds.get(partition);
    if (feed == null) {
      feed = new Feed(this, shared.windows(), partition);
      feeds.put(partition, feed);
      feed.advance(); // Nobody listens yet, so this only finds its place.
    }
    return feed.hold();
  }

  void release(Feed feed) {
    if (feed.release()) {
      feeds.remove(feed.partition());
    }
  }

  void flushThisTurn(Session session) {
    toFlush.add(session);
  }

  void catchUpSoon(Session session) {
    behind.add(session);
    turnSoon();
  }

  Set<Session> unanchored() {
    return unanchored;
  }

  /** The unanchored sessions that know their ends. */
  Set<Session> awaitingFeeds() {
    return awaitingFeeds;
  }

  Set<Subscriptions> subscribing() {
    return subscribing;
  }

  /** The one buffer in which this loop renders all its output, emptied. */
  ByteBuf scratch() {
    return scratch.clear();
  }

  /** As long as a cursor of the version that all gateways can read. */
  byte[] cursorSpace() {
    return cursorSpace;
  }

  /** The time of day, in the steps of {@link AppendTimes}. */
  long wallStep() {
    return wallStep;
  }

  Control welcome() {
    return welcome;
  }

  Roll roll() {
    return roll;
  }

  Lobby lobby() {
    return lobby;
  }

  Backlog backlog() {
    return backlog;
  }

  long now() {
    return shared.ticker().getAsLong();
  }

  boolean ready() {
    return shared.ready();
  }

  GatewaySettings settings() {
    return shared.settings();
  }

  GatewayLimits limits() {
    return settings().limits();
  }

  MessageLog log() {
    return shared.log();
  }

  Tokens tokens() {
    return shared.tokens();
  }

  Census census() {
    return shared.census();
  }

  void close() {
    scratch.release();
  }
}
