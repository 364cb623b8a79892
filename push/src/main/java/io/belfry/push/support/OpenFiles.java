package io.belfry.push.support;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Divides the process's file descriptors, so that connections to one port cannot use them all. */
public final class OpenFiles {
  private static final int LIMIT =
      ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
          ? (int) Math.min(unix.getMaxFileDescriptorCount(), Integer.MAX_VALUE)
          : Integer.MAX_VALUE;

  private OpenFiles() {}

  public static int forApi() {
    return Math.min(4096, LIMIT / 8);
  }

  /** What is left when the API, the log, ZooKeeper and the JVM have theirs. */
  public static int forGateway() {
    return LIMIT - Math.min(LIMIT / 2, forApi() + 512);
  }
}
