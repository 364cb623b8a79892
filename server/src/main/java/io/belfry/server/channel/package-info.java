/** The settings of each type of alert channel, and how to open it. */
@NullMarked
package io.belfry.server.channel;

import org.jspecify.annotations.NullMarked;
