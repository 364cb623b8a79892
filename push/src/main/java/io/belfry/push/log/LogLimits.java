package io.belfry.push.log;

import io.belfry.push.log.MessageLog.Entry;
import java.util.List;

/**
 * Limits the memory that a remote log uses in this process. A request over a limit fails at once.
 */
public final class LogLimits {
  public static final long MAX_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** The most bytes of one read from the store. Only a single record may exceed it. */
  public static final int MAX_READ_BYTES = (int) MAX_BYTES;

  /** Waiting calls of {@link MessageLog#end}. */
  public static final long MAX_END_REQUESTS = 100_000;

  private static final int ENTRY_OVERHEAD_BYTES = 64;

  private LogLimits() {}

  public static long bytes(List<Entry> entries) {
    long bytes = 0;
    for (Entry entry : entries) {
      bytes += entry.record().length + ENTRY_OVERHEAD_BYTES;
    }
    return bytes;
  }
}
