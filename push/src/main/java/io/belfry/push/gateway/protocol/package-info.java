/** The client protocol on any transport: hello, tokens, pings and bye. */
@NullMarked
package io.belfry.push.gateway.protocol;

import org.jspecify.annotations.NullMarked;
