# What the default build/ffmpeg has: what people score, what they put around a metric, and what a
# transcoding pipeline encodes with.

FF_KINDS := protocol indev demuxer muxer decoder encoder parser bsf hwaccel filter
FF_protocol := concat concatf crypto fd file http pipe tcp
FF_indev := lavfi
# Every picture format is recognised, so that an error can name one that has no decoder.
FF_demuxer := aac ac3 apng asf av1 avi concat eac3 flac flv gif h264 hevc hls image2 image2pipe ivf \
              jpegxl_anim m4v matroska mov mp3 mpegps mpegts mpegvideo mxf nut obu ogg rawvideo vc1 \
              vc1t vmaf_hip_heif vvc wav 'web*' yuv4mpegpipe 'image_*_pipe'
FF_muxer := avi dash framecrc framemd5 gif h264 hevc hls image2 image2pipe ivf m4v matroska md5 mov \
            mp4 mpeg2video mpegts mxf null nut obu rawvideo segment wav webm yuv4mpegpipe
FF_decoder := av1 cfhd dnxhd ffv1 ffvhuff h264 hevc huffyuv mpeg1video mpeg2video mpeg4 prores \
              rawvideo utvideo v210 vc1 vp8 vp9 vvc wmv3 wrapped_avframe \
              apng bmp dpx exr gif jpeg2000 mjpeg pam pbm pfm pgm png ppm qoi targa tiff 'webp*' \
              aac aac_latm ac3 alac dca eac3 flac mp2 mp3 opus 'pcm_*' s302m truehd vorbis \
              ass movtext subrip webvtt
FF_encoder := cfhd ffv1 mpeg2video mpeg4 rawvideo wrapped_avframe h264_nvenc hevc_nvenc \
              bmp dpx exr gif jpeg2000 mjpeg pam pgm png ppm tiff \
              aac ac3 flac mp2 pcm_s16le pcm_s24le ass movtext subrip webvtt
FF_parser := av1 h264 hevc mpeg4video mpegvideo vc1 vp8 vp9 vvc \
             bmp dpx gif jpeg2000 jpegxl mjpeg png pnm qoi webp \
             aac aac_latm ac3 dca flac mlp mpegaudio opus vorbis
FF_bsf := extract_extradata h264_mp4toannexb hevc_mp4toannexb noise setts
FF_hwaccel := $(addsuffix _nvdec,av1 h264 hevc mpeg2 mpeg4 vc1 vp8 vp9)
# FFmpeg 7.1 links msad only together with identity.
FF_filter := vmaf_hip identity msad psnr ssim vif xpsnr \
             bwdif colorspace concat copy crop cropdetect decimate extractplanes fieldmatch \
             fieldorder format fps framestep hflip idet loop metadata movie null nullsink pad \
             realtime reverse scale scale2ref select setdar setfield setparams setpts setrange \
             setsar settb showinfo shuffleframes sidedata split telecine tinterlace tonemap tpad \
             transpose trim vflip yadif \
             hwdownload hwmap hwupload hwupload_cuda scale_cuda \
             avgblur blend drawbox fade gblur geq hstack lut lutyuv negate noise overlay unsharp \
             vstack \
             color gradients mandelbrot nullsrc rgbtestsrc smptebars smptehdbars testsrc testsrc2 \
             yuvtestsrc \
             adelay aformat anullsink anullsrc aresample asetpts sine

# Each is used if pkg-config finds it: its packages, then what it adds to FFmpeg's configure line.
FF_LIBRARIES := dav1d x264 x265 svt-av1 libvpx opus libjxl lcms2 zimg gnutls libxml2 drawtext libva
FF_WITH_dav1d := dav1d | libdav1d decoder=libdav1d
FF_WITH_x264 := x264 | gpl libx264 encoder=libx264
FF_WITH_x265 := x265 | gpl libx265 encoder=libx265
FF_WITH_svt-av1 := SvtAv1Enc | libsvtav1 encoder=libsvtav1
FF_WITH_libvpx := vpx | libvpx encoder=libvpx_vp8,libvpx_vp9
FF_WITH_opus := opus | libopus encoder=libopus
FF_WITH_libjxl := libjxl libjxl_threads | libjxl decoder='libjxl*' encoder=libjxl
FF_WITH_lcms2 := lcms2 | lcms2
FF_WITH_zimg := zimg | libzimg filter=zscale
FF_WITH_gnutls := gnutls | gnutls protocol=https,tls
FF_WITH_libxml2 := libxml-2.0 | libxml2 demuxer=dash,imf
FF_WITH_drawtext := freetype2 harfbuzz fontconfig | libfreetype libharfbuzz libfontconfig filter=drawtext
# The portable archives do without libdrm, which only hwmap needs.
libdrm := $(if $(CROSS),,libdrm)
FF_WITH_libva := libva libva-drm $(libdrm) | vaapi $(libdrm) hwaccel=av1_vaapi,h264_vaapi,hevc_vaapi,vp9_vaapi
