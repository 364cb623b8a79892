package io.belfry.server.run.process;

import io.belfry.push.support.Failures;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's standard output or error, as a relay writes to it. Owned by that relay's thread.
 */
final class OutputTarget {
  static final int STDOUT = 1;
  static final int STDERR = 2;

  private static final Logger LOG = LoggerFactory.getLogger(OutputTarget.class);
  private static final long FULL_PAUSE_NANOS = 2_000_000;
  private static final int TYPE_MASK = 0xf000;
  private static final int TYPE_PIPE = 0x1000;
  private static final int TYPE_SOCKET = 0xc000;

  private final int descriptor;
  private final FileChannel channel;
  private volatile boolean lostOutput;

  OutputTarget(int descriptor) {
    this.descriptor = descriptor;
    channel =
        new FileOutputStream(descriptor == STDOUT ? FileDescriptor.out : FileDescriptor.err)
            .getChannel();
  }

  /** As after {@code 2>&1}, or in a terminal. Only one pipe for both then keeps their order. */
  static boolean areOneFile() {
    try {
      return Files.isSameFile(path(STDOUT), path(STDERR));
    } catch (IOException unknown) {
      return false;
    }
  }

  int descriptor() {
    return descriptor;
  }

  /** Blocks until all is written. Returns false if the reader has gone. */
  boolean write(ByteBuffer output) {
    try {
      while (output.hasRemaining()) {
        // The caller may have made the descriptor non-blocking.
        if (channel.write(output) == 0) {
          LockSupport.parkNanos(FULL_PAUSE_NANOS);
        }
      }
    } catch (IOException failure) {
      if (isPipeOrSocket()) {
        return false;
      }
      // Closing the program's pipe would kill it, which a full disk does not do without run.
      if (!lostOutput) {
        lostOutput = true;
        LOG.warn("Some of the program's output is lost: {}", Failures.describe(failure));
      }
    }
    return true;
  }

  /** Whether a write to a file or device has failed. Any thread may ask. */
  boolean lostOutput() {
    return lostOutput;
  }

  /** So that the reader notices when the program closes its output. Warnings need stderr. */
  void close() {
    if (descriptor == STDOUT) {
      System.out.close();
    }
  }

  /** Java gives no error number, and its message depends on the locale. */
  private boolean isPipeOrSocket() {
    try {
      int type = (int) Files.getAttribute(path(descriptor), "unix:mode") & TYPE_MASK;
      return type == TYPE_PIPE || type == TYPE_SOCKET;
    } catch (IOException unknown) {
      return true;
    }
  }

  private static Path path(int descriptor) {
    return Path.of("/dev/fd/" + descriptor);
  }
}
