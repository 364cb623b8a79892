/** The settings of Push, as immutable records. */
@NullMarked
package io.belfry.server.push.config;

import org.jspecify.annotations.NullMarked;
