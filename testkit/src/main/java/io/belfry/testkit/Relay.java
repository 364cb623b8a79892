package io.belfry.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Forwards one loopback port to another, until it is cut or frozen. */
public final class Relay implements AutoCloseable {
  private final int port = Ports.free();
  private final int target;
  private final Set<Closeable> open = new HashSet<>();
  private boolean accepting;
  private boolean frozen;
  private volatile Duration delay = Duration.ZERO;

  public Relay(int targetPort) {
    target = targetPort;
    mend();
  }

  public int port() {
    return port;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  /** Closes every connection and refuses new ones. */
  public synchronized void cut() {
    open.forEach(Relay::closeQuietly);
    open.clear();
    frozen = false;
    notifyAll();
    // The port is free only once the thread that was accepting on it has returned.
    waitWhile(() -> accepting);
  }

  /** Keeps and accepts connections, but passes nothing on, not even a close. */
  public synchronized void freeze() {
    frozen = true;
  }

  /** From now on it holds all that it reads for this long, in each direction. */
  public void slow(Duration delay) {
    this.delay = delay;
  }

  public synchronized void mend() {
    frozen = false;
    notifyAll();
    if (accepting) {
      return;
    }
    try {
      var listener = new ServerSocket();
      listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 4096);
      open.add(listener);
      accepting = true;
      spawn(() -> accept(listener));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept(ServerSocket listener) {
    while (!listener.isClosed()) {
      try {
        connect(listener, listener.accept());
      } catch (IOException cut) {
        // The loop's condition decides.
      }
    }
    synchronized (this) {
      accepting = false;
      notifyAll();
    }
  }

  private synchronized void connect(ServerSocket listener, Socket caller) throws IOException {
    if (listener.isClosed()) {
      caller.close();
      return;
    }
    try {
      var callee = new Socket(InetAddress.getLoopbackAddress(), target);
      open.add(caller);
      open.add(callee);
      spawn(() -> pump(caller, callee));
      spawn(() -> pump(callee, caller));
    } catch (IOException targetDown) {
      caller.close();
    }
  }

  private void pump(Socket from, Socket to) {
    byte[] buffer = new byte[16 << 10];
    try {
      to.setTcpNoDelay(true);
      for (int n; (n = from.getInputStream().read(buffer)) >= 0; ) {
        waitWhile(() -> frozen);
        if (!delay.isZero()) {
          Thread.sleep(delay.toMillis());
        }
        to.getOutputStream().write(buffer, 0, n);
      }
    } catch (IOException broken) {
      // Ends the connection as a close does.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    hangUp(from, to);
  }

  private synchronized void hangUp(Socket one, Socket other) {
    waitWhile(() -> frozen);
    for (Socket socket : Set.of(one, other)) {
      open.remove(socket);
      closeQuietly(socket);
    }
  }

  private synchronized void waitWhile(BooleanSupplier condition) {
    try {
      while (condition.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void spawn(Runnable task) {
    var thread = new Thread(task, "relay");
    thread.setDaemon(true);
    thread.start();
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is closed either way.
    }
  }

  @Override
  public void close() {
    cut();
  }
}
