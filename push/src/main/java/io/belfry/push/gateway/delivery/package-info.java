/** Moves messages from the replay windows to clients, live or as a replay. */
@NullMarked
package io.belfry.push.gateway.delivery;

import org.jspecify.annotations.NullMarked;
