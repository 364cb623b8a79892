package io.belfry.push.inlet;

import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Publisher;
import java.util.List;
import java.util.Optional;

/**
 * A queue that an {@link Inlet} drains. One thread at a time calls the methods that block. Several
 * processes may drain one queue: the source keeps them from breaking its order.
 *
 * <p>What it says about its troubles goes to ZooKeeper, where anyone can read it. So it uses only
 * its own words, and quotes neither a library nor an entry.
 */
public interface InletSource extends AutoCloseable {
  /** A take holds at most this many bytes of entries, and one entry more. */
  long BATCH_BYTES = Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 64);

  /** One entry of the queue. */
  interface Item {
    /** Its records for the log. They have the same ids whenever this entry is taken. */
    List<Entry> check(Publisher publisher) throws BadMessageException, BadEntryException;

    Rejection reject(String reason);
  }

  /** Names the queue for operators. */
  String name();

  /** Settles where reading begins. After a failure, {@link #take} tries again. */
  default void open() throws Exception {}

  /** The oldest items that are not acknowledged, or none after a short wait. */
  List<Item> take() throws Exception;

  /** Sets the rejected items aside, and is done with the first {@code count} of the last take. */
  void acknowledge(int count, List<Rejection> rejections) throws Exception;

  /** What a failure of this source means, if it is a known one. For any thread. */
  Optional<String> explain(Throwable failure);

  /** What is wrong now, although entries move. For any thread. */
  default Optional<String> warning() {
    return Optional.empty();
  }

  /** How entries were lost lately, before Belfry could read them. For any thread. */
  default Optional<String> loss() {
    return Optional.empty();
  }

  /** Lets another process take over at once. */
  @Override
  void close();
}
