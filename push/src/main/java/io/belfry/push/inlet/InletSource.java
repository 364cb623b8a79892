package io.belfry.push.inlet;

import java.util.List;
import java.util.Optional;

/**
 * A queue that an {@link Inlet} drains. One thread at a time calls the methods that block. Several
 * processes may drain one queue: the source keeps them from breaking its order.
 *
 * <p>Its failures, warnings and losses are stored in ZooKeeper, where anyone can read them. So
 * their text never quotes a library or an entry.
 */
public interface InletSource extends AutoCloseable {
  /** A take holds at most this many bytes of entries, and one entry more. */
  long BATCH_BYTES = Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 64);

  /** Names the queue for operators. */
  String name();

  /** Decides where reading begins. After a failure, {@link #take} tries again. */
  default void open() throws Exception {}

  /** The oldest entries that are not acknowledged, or none after a short wait. */
  List<InletEntry> take() throws Exception;

  /** Stores the rejections, and removes the first {@code count} entries of the last take. */
  void acknowledge(int count, List<Rejection> rejections) throws Exception;

  /** What a failure of this source means, if it is a known one. For any thread. */
  Optional<String> explain(Throwable failure);

  /** A problem that does not stop the inlet. For any thread. */
  default Optional<String> warning() {
    return Optional.empty();
  }

  /** How entries were lost recently, before Belfry could read them. For any thread. */
  default Optional<String> loss() {
    return Optional.empty();
  }

  /** Lets another process take over at once. */
  @Override
  void close();
}
