package io.belfry.push.gateway.transport;

import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.support.EventLoops;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.IntegerUnixChannelOption;
import java.io.IOException;
import java.util.function.Consumer;

/** Opens one of a gateway's ports, with sockets that cost little to accept and to keep. */
public final class ServerSockets {
  /**
   * Enough to accept a burst of connections quickly, and well within the descriptors that are kept
   * spare.
   */
  private static final int ACCEPTS_PER_READ = 64;

  /** Clients send little, and a decoder keeps the whole buffer of an unfinished frame. */
  private static final int READ_BYTES = 1024;

  /** By Linux's numbers, as Netty offers it by name only for sockets that are connected. */
  private static final ChannelOption<Integer> TCP_NOTSENT_LOWAT =
      new IntegerUnixChannelOption("belfry.TCP_NOTSENT_LOWAT", 6, 25);

  private ServerSockets() {}

  /** Each new channel is handed to {@code accept} on its event loop, before it reads. */
  public static Channel open(
      EventLoops loops, GatewaySettings settings, int port, Consumer<Channel> accept)
      throws IOException {
    ServerBootstrap bootstrap =
        loops
            .newServer()
            .option(
                ChannelOption.RECVBUF_ALLOCATOR,
                new ServerChannelRecvByteBufAllocator().maxMessagesPerRead(ACCEPTS_PER_READ))
            .childOption(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(READ_BYTES))
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept.accept(channel);
                  }
                });
    if (Epoll.isAvailable()) {
      // The kernel would otherwise keep megabytes, outside every limit, for a client that has
      // stalled. Accepted sockets inherit the option.
      int unsent = (int) Math.min(settings.limits().queuedBytes(), Integer.MAX_VALUE);
      bootstrap.option(TCP_NOTSENT_LOWAT, unsent).handler(new EarlyRead());
    }
    ChannelFuture bound = bootstrap.bind(settings.bind(), port).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException("cannot listen on port " + port, bound.cause());
    }
    return bound.channel();
  }

  /** A socket that wants to read before it joins epoll needs one system call there, not two. */
  private static final class EarlyRead extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
      ((Channel) accepted).unsafe().beginRead();
      context.fireChannelRead(accepted);
    }
  }
}
