package io.belfry.bench.speed.load;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/** One of the generator's non-blocking connections to loopback. */
abstract class Socket {
  final SocketChannel channel;
  final SelectionKey key;

  Socket(Selector selector, int port) throws IOException {
    channel = SocketChannel.open(StandardProtocolFamily.INET);
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    channel.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    key = channel.register(selector, SelectionKey.OP_READ, this);
  }

  /** Call once the subclass is ready for {@link #connected}. */
  final void start() throws IOException {
    if (channel.finishConnect()) {
      key.interestOps(SelectionKey.OP_READ);
      connected();
    } else {
      key.interestOps(SelectionKey.OP_CONNECT);
    }
  }

  final void ready(ByteBuffer scratch) throws IOException {
    int ready = key.readyOps();
    if ((ready & SelectionKey.OP_CONNECT) != 0) {
      start();
      return;
    }
    if ((ready & SelectionKey.OP_WRITE) != 0) {
      writable();
    }
    if ((ready & SelectionKey.OP_READ) != 0) {
      if (channel.read(scratch.clear()) < 0) {
        throw new IOException("the server closed a connection");
      }
      received(scratch.flip());
    }
  }

  abstract void connected() throws IOException;

  abstract void received(ByteBuffer bytes) throws IOException;

  void writable() throws IOException {}

  /** Resets, because sockets left in TIME_WAIT would use up the ports within a few rounds. */
  final void close() throws IOException {
    channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    channel.close();
  }
}
