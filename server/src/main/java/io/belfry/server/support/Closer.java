package io.belfry.server.support;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What has been started, to be stopped in the reverse order whatever fails on the way. */
public final class Closer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Closer.class);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  public <T extends AutoCloseable> T keep(T piece) {
    started.push(piece);
    return piece;
  }

  @Override
  public void close() {
    while (!started.isEmpty()) {
      AutoCloseable piece = started.pop();
      try {
        piece.close();
      } catch (Exception e) {
        LOG.warn("{} did not stop cleanly", piece.getClass().getSimpleName(), e);
      }
    }
  }
}
