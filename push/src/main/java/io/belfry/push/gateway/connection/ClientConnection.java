package io.belfry.push.gateway.connection;

import io.belfry.push.support.Failures;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket. All output goes through here, so it knows how much the kernel has not taken; while
 * there is any, the connection is <i>blocked</i>. Owned by its event loop.
 */
public final class ClientConnection extends ChannelInboundHandlerAdapter {
  /** The protocol that runs on a connection. */
  public interface Listener {
    /** The connection is no longer blocked. */
    void onWritable();

    /** May be called more than once. */
    void onClosed();

    /** Sends the last frame, and closes the connection. */
    void bye(ByeReason reason, String detail);
  }

  private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);
  private static final int WRITE_OVERHEAD_BYTES = 256;

  private final PendingConnections pending;
  private final WriteBuffers buffers;
  private final LongSupplier monotonicClock;
  private final Channel channel;

  /** Set where bytes can go straight to the kernel, with no buffer, promise or pipeline. */
  private final @Nullable Socket socket;

  private @Nullable Listener listener;
  private long queuedBytes;
  private long backlogBytes;
  private long lastActiveAt;
  private boolean ignoringInput;
  private boolean closing;

  /** The pipeline must already have its TLS handler, if it is to have one. */
  public ClientConnection(
      Channel channel,
      PendingConnections pending,
      WriteBuffers buffers,
      LongSupplier monotonicClock) {
    this.pending = pending;
    this.buffers = buffers;
    this.monotonicClock = monotonicClock;
    this.channel = channel;
    this.socket =
        !encrypted() && channel instanceof UnixChannel unix && unix.fd() instanceof Socket own
            ? own
            : null;
  }

  public void setListener(Listener listener) {
    this.listener = listener;
  }

  public boolean blocked() {
    return queuedBytes > 0;
  }

  public boolean closing() {
    return closing;
  }

  /** Asked before each write: a closed channel's descriptor may already be another client's. */
  public boolean open() {
    return !closing && (socket == null ? channel.isActive() : socket.isOpen());
  }

  boolean encrypted() {
    return channel.pipeline().get(SslHandler.class) != null;
  }

  /** When the peer last sent something, or took all that was queued. */
  public long lastActiveAt() {
    return lastActiveAt;
  }

  /** What is queued here, and the new messages that wait for the client. */
  long bytesBehind() {
    return queuedBytes + backlogBytes;
  }

  /** Counts new messages that the client could not take. A negative number counts them off. */
  public void addBacklog(long bytes) {
    backlogBytes = Math.max(0, backlogBytes + bytes);
  }

  /** Whether the event loop's memory for output allows a write of that size now. */
  public boolean hasRoomFor(long bytes) {
    return buffers.admits(bytes);
  }

  /** An empty buffer to pass to {@link #write}. All of the event loop's connections share it. */
  public ByteBuf encodeBuffer() {
    return buffers.encodeBuffer();
  }

  /** Sends the readable bytes of a direct buffer, which the caller may then reuse. */
  public void write(ByteBuf bytes) {
    if (!open()) {
      return;
    }
    if (socket != null && !blocked() && bytes.hasMemoryAddress()) {
      try {
        bytes.skipBytes(
            socket.sendAddress(bytes.memoryAddress(), bytes.readerIndex(), bytes.writerIndex()));
      } catch (IOException peerIsGone) {
        close();
        return;
      }
    }
    if (bytes.isReadable()) {
      queue(bytes);
    }
  }

  private void queue(ByteBuf bytes) {
    int length = bytes.readableBytes();
    ChannelFuture written =
        channel.writeAndFlush(channel.alloc().ioBuffer(length).writeBytes(bytes));
    if (!written.isDone()) {
      int size = length + WRITE_OVERHEAD_BYTES;
      queuedBytes += size;
      buffers.add(this, size, monotonicClock.getAsLong());
      written.addListener(
          done -> {
            try {
              dequeue(size, done.isSuccess());
            } catch (RuntimeException | Error e) {
              // Netty would only log it, and leave the client connected with nothing more to come.
              fail(e);
            }
          });
    } else if (!written.isSuccess()) {
      close();
    }
  }

  private void dequeue(int size, boolean sent) {
    queuedBytes -= size;
    buffers.remove(this, size);
    if (!sent) {
      close();
    } else if (!blocked()) {
      lastActiveAt = monotonicClock.getAsLong();
      if (closing) {
        closeOutput();
      } else if (listener != null) {
        listener.onWritable();
      }
    }
  }

  public void setReading(boolean wanted) {
    channel.config().setAutoRead(wanted);
  }

  public void ignoreInput() {
    ignoringInput = true;
  }

  /** Makes the connection one of the {@link PendingConnections}, with a new deadline. */
  public void markPending() {
    pending.add(this, monotonicClock.getAsLong());
  }

  public void markWelcomed() {
    pending.remove(this);
  }

  /** Sends the bye only if the peer has chosen a transport, and so can read it. */
  void closeWithBye(ByeReason reason, String detail) {
    if (listener == null || closing) {
      close();
    } else {
      listener.bye(reason, detail);
    }
  }

  /**
   * Sends what is queued, then waits a while for the peer to close. Closing at once, with input
   * unread, would reset the connection, and the peer could lose the last frames.
   */
  public void closeGracefully() {
    if (closing || !channel.isActive()) {
      close();
      return;
    }
    closing = true;
    ignoreInput();
    setReading(true);
    markPending();
    if (!blocked()) {
      closeOutput();
    }
  }

  private void closeOutput() {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls != null) {
      tls.closeOutbound();
    } else if (channel instanceof DuplexChannel duplex) {
      duplex.shutdownOutput();
    }
  }

  /** Closes now, and frees what is queued. */
  public void close() {
    closing = true;
    pending.remove(this);
    // From the head of the pipeline, or TLS would first wait to send its close_notify.
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
  }

  public void fail(Throwable cause) {
    // A shortage of direct memory can be temporary. Netty would only log any other error.
    if (cause instanceof Error error && !(error instanceof OutOfMemoryError)) {
      Failures.fatal(error);
    } else if (!(cause instanceof IOException || cause instanceof DecoderException)) {
      LOG.warn("Closing a connection after an unexpected failure", cause);
    }
    close();
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    lastActiveAt = monotonicClock.getAsLong();
    pending.socketOpened(this, lastActiveAt);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object input) {
    ByteBuf bytes = (ByteBuf) input;
    int length = bytes.readableBytes();
    if (ignoringInput) {
      bytes.release();
      return;
    }
    lastActiveAt = monotonicClock.getAsLong();
    context.fireChannelRead(bytes);
    pending.addBytes(this, length);
  }

  @Override
  public void channelUnregistered(ChannelHandlerContext context) {
    closing = true;
    pending.socketClosed(this);
    if (listener != null) {
      listener.onClosed();
    }
  }
}
