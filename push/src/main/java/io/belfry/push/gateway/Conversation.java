package io.belfry.push.gateway;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.json.JsonException;
import io.belfry.push.message.Partitions;
import io.belfry.push.token.Claims;
import io.belfry.push.token.TokenException;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol with one client, on any transport: hello, tokens, pings and bye. Once the token is
 * good it has a {@link Session}, which does the delivering. Owned by its event loop.
 */
final class Conversation {
  private final Hub hub;
  private final Link link;
  private final Wire wire;

  private @Nullable Session session;
  private boolean greeted;
  private boolean verifying;
  private boolean welcomed;
  private long pingAt;

  /** No deadline falls before this, so most visits need not fetch the session from memory. */
  private long nothingDueBefore = Long.MIN_VALUE;

  /** Frames whose answer has to wait. Reading stops while there are any, which bounds them. */
  private @Nullable Queue<ClientFrame> deferred;

  Conversation(Hub hub, Link link, Wire wire) {
    this.hub = hub;
    this.link = link;
    this.wire = wire;
    link.carry(this);
  }

  void receive(byte[] frame) {
    try {
      receive(ClientFrame.parse(frame));
    } catch (JsonException e) {
      bye(Bye.BAD_FRAME, String.valueOf(e.getMessage()));
    }
  }

  void receive(ClientFrame frame) {
    if (link.ending()) {
      return;
    }
    boolean hello = frame.type() == ClientFrame.Type.HELLO;
    if (hello == greeted) {
      bye(Bye.BAD_FRAME, "hello must be the first frame, and come only once");
    } else if (hello) {
      greeted = true;
      verify(frame.token(), claims -> open(claims, frame));
    } else if (frame.type() != ClientFrame.Type.PONG) {
      if (deferred == null) {
        deferred = new ArrayDeque<>(2);
      }
      deferred.add(frame);
      answerDeferred();
    }
  }

  private void open(Claims claims, ClientFrame hello) {
    session = new Session(hub, this, link, wire, claims, hello);
    session.anchor();
  }

  /** Called by the session when it can start. Returns false if the client was turned away. */
  boolean welcome(String user, String cursor) {
    Bye refusal = hub.census().admit(user);
    if (refusal != null) {
      turnAway(refusal);
      return false;
    }
    welcomed = true;
    // Clients that came in one storm must not all be pinged in the same second ever after.
    long ping = hub.settings().ping().toMillis();
    pingAt = hub.now() + ping - Math.floorMod(Partitions.hash(user), ping / 2 + 1);
    hub.lobby().leave(link);
    hub.roll().add(this);
    ByteBuf out = hub.scratch();
    wire.welcome(out, hub.welcome().at(cursor));
    link.write(out);
    return true;
  }

  void turnAway(Bye bye) {
    GatewayLimits limits = hub.limits();
    bye(
        bye,
        switch (bye) {
          case FULL -> "this gateway is at limits.connections (" + limits.connections() + ")";
          case TOO_MANY_CONNECTIONS ->
              "this user is at limits.connections-per-user (" + limits.connectionsPerUser() + ")";
          default -> "this gateway is shutting down";
        });
  }

  void answerDeferred() {
    while (deferred != null && session != null && welcomed && !verifying && !link.blocked()) {
      ClientFrame frame = deferred.remove();
      if (deferred.isEmpty()) {
        deferred = null;
      }
      answer(frame, session);
    }
    link.reading(deferred == null);
  }

  private void answer(ClientFrame frame, Session open) {
    switch (frame.type()) {
      case SUBSCRIBE -> frame.topics().forEach(open.subscriptions()::subscribe);
      case UNSUBSCRIBE -> frame.topics().forEach(open.subscriptions()::unsubscribe);
      default -> verify(frame.token(), claims -> refresh(open, claims));
    }
  }

  private void refresh(Session open, Claims claims) {
    if (claims.user().equals(open.user())) {
      nothingDueBefore = Long.MIN_VALUE;
      open.subscriptions().refresh(claims);
    } else {
      bye(Bye.WRONG_USER, "the new token is for another user");
    }
  }

  private void verify(String token, Consumer<Claims> then) {
    if (token.isEmpty()) {
      bye(Bye.BAD_TOKEN, "the token is missing");
      return;
    }
    verifying = true;
    hub.after(
        hub.tokens().verify(token),
        claims -> {
          if (!link.ending()) {
            then.accept(claims);
          }
          verified();
        },
        failure -> {
          TokenException refusal = TokenException.of(failure);
          // While the provider is down, the token that a refresh would replace serves to its end.
          if (!welcomed || refusal.reason() != TokenException.Reason.UNAVAILABLE) {
            bye(Bye.of(refusal), refusal.getMessage());
          }
          verified();
        });
  }

  private void verified() {
    verifying = false;
    answerDeferred();
  }

  void send(Control frame) {
    ByteBuf out = hub.scratch();
    wire.control(out, frame);
    link.write(out);
  }

  /** Called about once a second after the welcome. */
  void tick(long now, long wallMillis) {
    if (session == null || now < nothingDueBefore) {
      return;
    }
    long silence = hub.limits().silence().toMillis();
    long tokenLeft = session.subscriptions().claims().expiresAtMillis() - wallMillis;
    long patienceLeft = wire.answersPings() ? link.heardAt() + silence - now : Long.MAX_VALUE;
    nothingDueBefore = now + Math.min(pingAt - now, Math.min(tokenLeft, patienceLeft));
    if (tokenLeft <= 0) {
      bye(Bye.TOKEN_EXPIRED, "the token has expired");
    } else if (patienceLeft <= 0) {
      bye(Bye.SILENT, "no pong within limits.silence (" + silence + " ms)");
    } else if (now >= pingAt && !link.blocked()) {
      // A little early, or the visit that is due could come just too soon and cost a second.
      pingAt = now + hub.settings().ping().toMillis() - Hub.TICK_MILLIS;
      session.send(Control.of("ping"));
    }
  }

  void drained() {
    if (session != null) {
      session.drained();
    }
    answerDeferred();
  }

  @Nullable Session session() {
    return session;
  }

  long owedBytes() {
    return session == null ? 0 : session.owedBytes();
  }

  void frameTooLarge() {
    bye(
        Bye.FRAME_TOO_LARGE,
        "a frame is larger than limits.client-frame (" + hub.limits().frameBytes() + " bytes)");
  }

  void bye(Bye bye, String detail) {
    if (bye == Bye.HELLO_TIMEOUT && greeted) {
      bye(Bye.UNAVAILABLE, "the log or the identity provider did not answer in time");
    } else if (!link.ending()) {
      hub.census().countBye(bye);
      Control frame =
          Control.of("bye")
              .with("reason", bye.reason())
              .with("retry", bye.retry())
              .with("detail", detail)
              .at(welcomed && session != null ? session.cursor() : null);
      ByteBuf out = hub.scratch();
      wire.bye(out, bye, detail, frame);
      link.write(out);
      closed();
      link.end();
    }
  }

  /** Ends at once, and writes nothing more. */
  void abort() {
    link.close();
    closed();
  }

  /** Lets go of the session. May be called again. */
  void closed() {
    Session ended = session;
    session = null;
    deferred = null;
    if (ended != null) {
      ended.close();
      if (welcomed) {
        hub.roll().remove(this);
        hub.census().release(ended.user());
      }
    }
  }
}
