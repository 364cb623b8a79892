package io.belfry.server.run.process;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The relay of a {@link JdkProcess}. Java closes the pipe when the program ends, and keeps what was
 * in it, but not while a read is blocked, as it is when a silent daemon has the pipe open.
 */
final class JdkRelay extends OutputRelay {
  private static final Logger LOG = LoggerFactory.getLogger(JdkRelay.class);
  private static final int BUFFER_BYTES = 64 * 1024;

  /** A read that takes this long after the program's end waits for a daemon. */
  private static final Duration QUIET = Duration.ofSeconds(1);

  private final InputStream pipe;
  private volatile boolean writing;
  private volatile long activeNanos;

  JdkRelay(InputStream pipe, OutputTarget target, OutputTail tail) {
    super(target, tail);
    this.pipe = pipe;
  }

  @Override
  void copy() {
    byte[] buffer = new byte[BUFFER_BYTES];
    try (pipe) {
      boolean hasReader = true;
      int count;
      while (hasReader && (count = pipe.read(buffer)) >= 0) {
        writing = true;
        ByteBuffer output = ByteBuffer.wrap(buffer, 0, count);
        tail.add(output);
        hasReader = target.write(output);
        activeNanos = System.nanoTime();
        writing = false;
      }
    } catch (IOException closed) {
      LOG.debug("The program's output has ended: {}", closed.toString());
    }
    target.close();
  }

  /**
   * Only the thread can read, so behind a reader that has stalled the tail lacks the last lines.
   */
  @Override
  void finish() throws InterruptedException {
    activeNanos = System.nanoTime();
    await(QUIET);
  }

  @Override
  boolean await(Duration timeout) throws InterruptedException {
    return isQuiet() || super.await(timeout);
  }

  private boolean isQuiet() {
    return !writing && System.nanoTime() - activeNanos >= QUIET.toNanos();
  }
}
