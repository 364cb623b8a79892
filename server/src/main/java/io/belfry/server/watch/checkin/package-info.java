/** The routes by which members and jobs report over HTTP. */
@NullMarked
package io.belfry.server.watch.checkin;

import org.jspecify.annotations.NullMarked;
