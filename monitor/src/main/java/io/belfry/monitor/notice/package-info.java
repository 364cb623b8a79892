/** The alerts and notices that on-call gets, and their text in English and Chinese. */
@NullMarked
package io.belfry.monitor.notice;

import org.jspecify.annotations.NullMarked;
