package io.belfry.push.gateway.cursor;

/** Writes cursors in the newest version that all gateways can read. Owned by one event loop. */
public final class CursorWriter {
  private byte[] buffer = new byte[0];
  private long currentStep;

  /** Called once a tick, so that a frame need not read the clock or the list of gateways. */
  public void update(long wallMillis, boolean olderGateways) {
    currentStep = TimedCursor.step(wallMillis);
    int length = olderGateways ? Cursor.LENGTH : TimedCursor.LENGTH;
    if (buffer.length != length) {
      buffer = new byte[length];
    }
  }

  public long currentStep() {
    return currentStep;
  }

  public int length() {
    return buffer.length;
  }

  /** The next call overwrites the result. */
  public byte[] write(TimedCursor cursor, long userHash) {
    return buffer.length == TimedCursor.LENGTH
        ? cursor.write(userHash, buffer)
        : new Cursor(cursor.userOffset(), cursor.sharedOffset())
            .write(cursor.fingerprint(), buffer);
  }
}
