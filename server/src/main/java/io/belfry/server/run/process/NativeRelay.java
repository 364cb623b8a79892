package io.belfry.server.run.process;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import io.belfry.push.support.Failures;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The relay of a {@link NativeProcess}. The pipe is read and closed under this object's lock. */
final class NativeRelay extends OutputRelay {
  /** What {@code poll} has found. */
  private record Events(boolean readable, boolean writersGone, boolean readerGone) {}

  private static final Logger LOG = LoggerFactory.getLogger(NativeRelay.class);

  /** The most that Linux lets a pipe hold, so one read empties it. Unused pages cost no memory. */
  private static final int BUFFER_BYTES = 1 << 20;

  private static final int POLL_MS = 200;

  // The layout of struct pollfd.
  private static final int POLLFD_BYTES = 8;
  private static final int EVENTS_OFFSET = 4;
  private static final int RESULT_OFFSET = 6;

  private final LibC libc;
  private final int pipe;
  private final Memory buffer = new Memory(BUFFER_BYTES);

  /** For {@link #finish}, since the thread may still be writing from the other. */
  private final Memory lastBuffer = new Memory(BUFFER_BYTES);

  private final Memory pollRequests = new Memory(2 * POLLFD_BYTES);
  private @Nullable ByteBuffer last;
  private boolean closed;

  NativeRelay(LibC libc, int pipe, OutputTarget target, OutputTail tail) {
    super(target, tail);
    this.libc = libc;
    this.pipe = pipe;
  }

  @Override
  void copy() {
    boolean more = true;
    while (more) {
      more = copyOnce();
    }
    synchronized (this) {
      closed = true;
      libc.close(pipe);
    }
    target.close();
  }

  private boolean copyOnce() {
    Events events = poll(pollRequests, POLL_MS);
    ByteBuffer output;
    boolean finished;
    synchronized (this) {
      finished = last != null;
      output = last != null ? last : read(events, buffer);
    }
    if (events.readerGone() || !target.write(output)) {
      return false;
    }
    if (finished) {
      Events left = poll(pollRequests, 0);
      if (left.readable() || !left.writersGone()) {
        handOver();
      }
      return false;
    }
    return events.readable() || !events.writersGone();
  }

  @Override
  synchronized void finish() {
    if (!closed) {
      last = read(poll(new Memory(2 * POLLFD_BYTES), 0), lastBuffer);
    }
  }

  /** Never blocks: nothing else has read the pipe since these events were found. */
  private ByteBuffer read(Events events, Memory into) {
    long count =
        events.readable() ? libc.read(pipe, into, new NativeLong(BUFFER_BYTES)).longValue() : 0;
    ByteBuffer output = into.getByteBuffer(0, BUFFER_BYTES).limit((int) Math.max(0, count));
    tail.add(output);
    return output;
  }

  /** Asks for no event of the target, and so gets only its errors, such as a closed reader. */
  private Events poll(Memory requests, int timeoutMs) {
    requests.clear();
    requests.setInt(0, pipe);
    requests.setShort(EVENTS_OFFSET, LibC.POLLIN);
    requests.setInt(POLLFD_BYTES, target.descriptor());
    int result;
    do {
      result = libc.poll(requests, new NativeLong(2), timeoutMs);
    } while (result < 0 && Native.getLastError() == LibC.EINTR);
    short ofPipe = requests.getShort(RESULT_OFFSET);
    return new Events(
        (ofPipe & LibC.POLLIN) != 0,
        (ofPipe & LibC.POLLHUP) != 0,
        requests.getShort(POLLFD_BYTES + RESULT_OFFSET) != 0);
  }

  /** Leaves the pipe to {@code cat}, or a daemon that still has it would die of SIGPIPE. */
  private void handOver() {
    boolean stdout = target.descriptor() == OutputTarget.STDOUT;
    var cat =
        new ProcessBuilder(
                "/bin/sh", "-c", "trap '' HUP INT QUIT; exec cat >&" + target.descriptor())
            .redirectInput(new File("/proc/self/fd/" + pipe))
            .redirectOutput(stdout ? Redirect.INHERIT : Redirect.DISCARD)
            .redirectError(stdout ? Redirect.DISCARD : Redirect.INHERIT);
    cat.environment().keySet().removeIf(name -> !name.equals("PATH"));
    try {
      cat.start();
    } catch (IOException failure) {
      LOG.warn("What the program left running loses its output: {}", Failures.describe(failure));
    }
  }
}
