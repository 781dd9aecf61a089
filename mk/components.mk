# What the default build/ffmpeg has: what people score, what they put around a metric, and enough
# sources and encoders to generate test clips.

FF_KINDS := protocol indev demuxer muxer decoder encoder parser bsf hwaccel filter
FF_protocol := file pipe fd
FF_indev := lavfi
FF_demuxer := avi concat flv h264 hevc image2 ivf m4v matroska mov mpegps mpegts mpegvideo mxf nut \
              obu rawvideo wav yuv4mpegpipe
FF_muxer := avi framecrc framemd5 image2 ivf m4v matroska md5 mov mp4 mpeg2video mpegts mxf null nut \
            rawvideo webm yuv4mpegpipe
FF_decoder := av1 dnxhd ffv1 ffvhuff h264 hevc huffyuv mjpeg mpeg1video mpeg2video mpeg4 png prores \
              rawvideo utvideo v210 vp8 vp9 wrapped_avframe \
              aac aac_latm ac3 alac dca eac3 flac mp2 mp3 opus truehd vorbis \
              pcm_bluray pcm_dvd pcm_f32be pcm_f32le pcm_s16be pcm_s16le pcm_s24be pcm_s24le \
              pcm_s32be pcm_s32le pcm_u8 s302m
FF_encoder := ffv1 mjpeg mpeg2video mpeg4 png rawvideo wrapped_avframe aac mp2 pcm_s16le \
              h264_nvenc hevc_nvenc
FF_parser := av1 h264 hevc mjpeg mpeg4video mpegvideo png vp8 vp9 \
             aac aac_latm ac3 dca flac mlp mpegaudio opus vorbis
FF_bsf := extract_extradata h264_mp4toannexb hevc_mp4toannexb noise setts
FF_hwaccel := $(addsuffix _nvdec,av1 h264 hevc mpeg2 mpeg4 vp8 vp9)
# FFmpeg 7.1 links msad only together with identity.
FF_filter := vmaf_hip identity msad psnr ssim vif xpsnr \
             bwdif concat copy crop extractplanes fieldorder format fps framestep hflip loop \
             metadata movie null nullsink pad realtime reverse scale scale2ref select setdar \
             setfield setparams setpts setrange setsar settb showinfo shuffleframes sidedata split \
             tpad transpose trim vflip yadif \
             hwdownload hwmap hwupload hwupload_cuda scale_cuda \
             avgblur blend drawbox fade gblur geq hstack lut lutyuv negate noise overlay unsharp \
             vstack \
             color gradients mandelbrot nullsrc rgbtestsrc smptebars smptehdbars testsrc testsrc2 \
             yuvtestsrc \
             adelay anullsink anullsrc aresample asetpts sine
