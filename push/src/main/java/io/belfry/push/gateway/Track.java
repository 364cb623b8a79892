package io.belfry.push.gateway;

import static java.util.Objects.requireNonNull;

import io.belfry.push.log.MessageLog.End;
import io.belfry.push.message.LogRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A session's place in one partition. A track is <i>live</i>, taking what its feed offers, or
 * <i>behind</i>, holding only an offset and reading pages from the window as its socket allows. It
 * falls behind when the socket is full, and is live again once it reaches the feed. A track that is
 * ahead of a lagging feed is live, and passes over what it already has. Owned by its event loop.
 */
final class Track {
  private static final long UNKNOWN = Long.MAX_VALUE;

  private final Session session;
  private final Feed feed;

  /** Immutable, which for the usual single name is one object instead of two. */
  private List<String> names = List.of();

  private long epoch;
  private boolean live;

  /** Nothing below this offset is still to be taken from the feed or the window. */
  private long from;

  /** Records below this offset are history: replayed, but neither owed nor obeyed. */
  private long joinedAt;

  /** What is to be written in this turn. Always null between turns. */
  private @Nullable Run pending;

  private int taken;

  Track(Session session, Feed feed) {
    this.session = session;
    this.feed = feed;
  }

  Session session() {
    return session;
  }

  Feed feed() {
    return feed;
  }

  long epoch() {
    return epoch;
  }

  boolean live() {
    return live;
  }

  List<String> names() {
    return names;
  }

  void listen(String name) {
    String[] more = names.toArray(new String[names.size() + 1]);
    more[names.size()] = name;
    names = List.of(more);
    feed.listen(name, this);
  }

  void ignore(String name) {
    if (names.contains(name)) {
      names = names.stream().filter(kept -> !kept.equals(name)).toList();
      feed.ignore(name, this);
    }
  }

  void close() {
    fallBehind();
    names.forEach(name -> feed.ignore(name, this));
    names = List.of();
  }

  /** The offset of the first record that the client may not have been sent. */
  long position() {
    if (pending != null) {
      return pending.get(taken).offset();
    }
    return live ? Math.max(from, feed.next()) : from;
  }

  void startAtNow(End end) {
    epoch = end.epoch();
    joinedAt = Math.max(end.offset(), feed.next());
    from = joinedAt;
  }

  void rewindTo(long offset) {
    from = offset;
  }

  boolean joinedBefore(LogRecord record) {
    return joinedAt <= record.offset();
  }

  /** Called just before the feed moves to another epoch, whose offsets mean something else. */
  void leaveEpoch() {
    fallBehind();
    if (feed.isIn(epoch)) {
      // The window drops what it saw before. That covers all we saw, unless we were ahead of it.
      joinedAt = Math.max(from, joinedAt) <= feed.next() ? 0 : UNKNOWN;
    }
  }

  /** Moves to the feed's epoch. Returns whether that was a change. */
  boolean enterEpoch(End end) {
    if (epoch == end.epoch()) {
      return false;
    }
    if (joinedAt == UNKNOWN) {
      startAtNow(end);
    } else {
      epoch = end.epoch();
      joinedAt = feed.next();
      from = feed.start();
    }
    return true;
  }

  /** Moves past records that the window no longer has. Returns whether there were any. */
  boolean skipTrimmed() {
    Window window = feed.window();
    if (live || from >= feed.next() || !window.hasTrimmed(epoch, from)) {
      return false;
    }
    // Going on from the window's edge would earn a slow client one gap after another.
    from = window.hasTrimmed(epoch, joinedAt) ? feed.next() : joinedAt;
    return true;
  }

  void offer(Run run) {
    if (!live) {
      session.owe(run.from(joinedAt).bytes());
      return;
    }
    Run fresh = run.from(from);
    if (fresh.size() > 0) {
      pending = pending == null ? fresh : pending.plus(fresh);
      session.flushThisTurn();
    }
  }

  /** Makes the next page from the window pending, if the track is behind. */
  void readPage() {
    if (live || from >= feed.next()) {
      return;
    }
    RecipientIndex.Page page = feed.window().page(epoch, names, from, feed.next());
    if (page != null) {
      pending = page.records().isEmpty() ? null : Run.of(page.records());
      from = page.end();
    }
  }

  void goLiveIfCaughtUp() {
    live |= from >= feed.next();
  }

  /** Gives up what is pending, to read it from the window later. */
  void fallBehind() {
    if (live && pending != null) {
      session.owe(pending.from(Math.max(position(), joinedAt)).bytes());
    }
    from = position();
    live = false;
    pending = null;
    taken = 0;
  }

  long pendingBytes() {
    return pending == null ? 0 : pending.bytes();
  }

  @Nullable LogRecord peek() {
    return pending == null ? null : pending.get(taken);
  }

  void take() {
    if (++taken == requireNonNull(pending).size()) {
      pending = null;
      taken = 0;
    }
  }

  /** Takes all that is pending, if others are sent the same and it is no larger than that. */
  @Nullable Run takeShared(int maxBytes) {
    Run run = pending;
    if (run == null || taken > 0 || !run.shared() || run.bytes() > maxBytes) {
      return null;
    }
    pending = null;
    return run;
  }
}
