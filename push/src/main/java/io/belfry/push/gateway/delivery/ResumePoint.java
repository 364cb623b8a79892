package io.belfry.push.gateway.delivery;

import io.belfry.push.gateway.cursor.Cursor;
import io.belfry.push.gateway.cursor.TimedCursor;
import io.belfry.push.gateway.replay.RecentDisconnects.Disconnect;
import io.belfry.push.message.Partitions;
import org.jspecify.annotations.Nullable;

/**
 * Where a client resumes, given the cursor in its hello.
 *
 * @param from where to go on; null unless the log still has the history that the cursor is from
 * @param disconnect one that came after the cursor, as far as this gateway knows
 */
record ResumePoint(@Nullable Cursor from, @Nullable Disconnect disconnect) {
  /** Both fanouts must have read all that the log held when the hello came. */
  static ResumePoint of(
      String text, String user, long fingerprint, PartitionFanout own, PartitionFanout shared) {
    TimedCursor timed = TimedCursor.parse(text, Partitions.hash(user));
    Cursor from =
        timed == null ? Cursor.parse(text, fingerprint) : verified(timed, fingerprint, own, shared);
    if (from != null && (from.userOffset() > own.next() || from.sharedOffset() > shared.next())) {
      from = null;
    }
    Disconnect latest = own.window.latestDisconnect(user);
    if (latest == null) {
      return new ResumePoint(from, null);
    }
    boolean readHere = own.window.hasRead(latest, own.epoch());
    if (readHere && from != null) {
      return new ResumePoint(from, latest.offset() >= from.userOffset() ? latest : null);
    }
    // Also for an unverified cursor: one that was written later would lie past the disconnect.
    if (readHere
        && timed != null
        && timed.hasFingerprint(fingerprint)
        && timed.userOffset() <= latest.offset()) {
      return new ResumePoint(null, latest);
    }
    boolean cursorOfLaterEpoch = from != null && latest.epoch() != own.epoch();
    return timed != null && !cursorOfLaterEpoch && isOlder(timed, latest)
        ? new ResumePoint(null, latest)
        : new ResumePoint(from, null);
  }

  private static @Nullable Cursor verified(
      TimedCursor cursor, long fingerprint, PartitionFanout own, PartitionFanout shared) {
    return cursor.hasFingerprint(fingerprint)
            && own.matchesCursor(cursor.userOffset(), cursor.userStep(), cursor.issued())
            && shared.matchesCursor(cursor.sharedOffset(), cursor.sharedStep(), cursor.issued())
        ? new Cursor(cursor.userOffset(), cursor.sharedOffset())
        : null;
  }

  /**
   * For offsets that may be of different histories. The cursor must be older by the store's clock
   * and by its gateway's, so that one wrong clock ends no client that connected afterwards.
   */
  private static boolean isOlder(TimedCursor cursor, Disconnect latest) {
    long step = Math.max(cursor.userStep(), cursor.issued());
    return step < latest.step()
        || (step == latest.step() && cursor.userOffset() <= latest.offset());
  }
}
