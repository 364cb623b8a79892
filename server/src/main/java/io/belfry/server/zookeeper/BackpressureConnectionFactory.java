package io.belfry.server.zookeeper;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.zookeeper.server.NIOServerCnxn;
import org.apache.zookeeper.server.NIOServerCnxnFactory;

/**
 * Accepts the embedded ZooKeeper's clients. The standard factory keeps reading from a client that
 * reads no replies, and holds all those replies on the heap. This one stops reading, so that
 * client's session soon expires.
 */
final class BackpressureConnectionFactory extends NIOServerCnxnFactory {
  private static final long PAUSE_BYTES = 1 << 20;

  /** Requests that were read before the pause are still answered, and a reply may be large. */
  private static final long CLOSE_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private static final int PACKET_OVERHEAD_BYTES = 256;

  private volatile boolean stopped;

  /** Whether it has stopped serving, as it does when one of its threads dies. */
  boolean stopped() {
    return stopped;
  }

  @Override
  public void stop() {
    stopped = true;
    super.stop();
  }

  @Override
  protected NIOServerCnxn createConnection(
      SocketChannel socket, SelectionKey key, SelectorThread selector) throws IOException {
    return new NIOServerCnxn(zkServer, socket, key, this, selector) {
      /** The size of each packet that is not wholly sent, oldest first. */
      private final Queue<Long> unsent = new ConcurrentLinkedQueue<>();

      private final AtomicLong unsentBytes = new AtomicLong();

      @Override
      public void sendBuffer(ByteBuffer... packet) {
        long size = PACKET_OVERHEAD_BYTES + Stream.of(packet).mapToLong(Buffer::remaining).sum();
        unsent.add(size);
        if (unsentBytes.addAndGet(size) > CLOSE_BYTES) {
          close(DisconnectReason.CLIENT_RATE_LIMIT);
        } else {
          super.sendBuffer(packet);
        }
      }

      @Override
      protected void packetSent() {
        super.packetSent();
        // The answer to a four-letter command is sent directly, and was never counted.
        unsentBytes.addAndGet(-requireNonNullElse(unsent.poll(), 0L));
      }

      @Override
      public int getInterestOps() {
        int wanted = super.getInterestOps();
        return unsentBytes.get() > PAUSE_BYTES ? wanted & ~SelectionKey.OP_READ : wanted;
      }
    };
  }
}
