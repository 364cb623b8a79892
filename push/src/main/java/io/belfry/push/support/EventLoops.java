package io.belfry.push.support;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.MultithreadEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;

/**
 * A process's event loops, one for each core, which serve the HTTP port and the gateway alike. With
 * more loops than cores, a message would wait for the kernel to switch between them.
 */
public record EventLoops(EventLoopGroup group, int count) implements AutoCloseable {
  public static EventLoops start(int count) {
    var io = Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    return new EventLoops(
        new MultiThreadIoEventLoopGroup(count, new DefaultThreadFactory("belfry-io"), io), count);
  }

  public ServerBootstrap newServer() {
    // A view with a round robin of its own. If ports shared one, clients that call the HTTP port
    // and then the gateway could all land on every second loop.
    var sameLoops = group.iterator();
    var view =
        new MultithreadEventLoopGroup(count, (Executor) null) {
          @Override
          protected EventLoop newChild(Executor unused, Object... args) {
            return (EventLoop) sameLoops.next();
          }
        };
    return new ServerBootstrap()
        .group(group, view)
        .channel(
            Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
        .option(ChannelOption.SO_REUSEADDR, true);
  }

  /** Also closes every connection. */
  @Override
  public void close() {
    group.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly();
  }
}
