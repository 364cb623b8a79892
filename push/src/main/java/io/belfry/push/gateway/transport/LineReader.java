package io.belfry.push.gateway.transport;

import io.belfry.push.gateway.connection.ClientConnection;
import io.belfry.push.gateway.protocol.ProtocolHandler;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.TooLongFrameException;

/** Passes a raw TCP client's lines to its protocol handler. */
public final class LineReader extends SimpleChannelInboundHandler<ByteBuf> {
  private final ClientConnection connection;
  private final ProtocolHandler protocol;

  public LineReader(ClientConnection connection, ProtocolHandler protocol) {
    super(ByteBuf.class);
    this.connection = connection;
    this.protocol = protocol;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf line) {
    if (line.isReadable()) {
      protocol.receive(ByteBufUtil.getBytes(line));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof TooLongFrameException) {
      protocol.frameTooLarge();
    } else {
      connection.fail(cause);
    }
  }
}
